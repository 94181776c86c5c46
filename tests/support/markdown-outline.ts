import { parseFragment } from "parse5";
import { expect } from "vitest";
import { renderBlocksToHtml, parseIncrementally, renderMarkdownToHtml } from "./markdown";

const hasClass = (node, name) =>
  node.attrs?.some((attribute) => attribute.name === "class" && attribute.value.includes(name));
const getNodeText = (node) => node.value ?? node.childNodes?.map(getNodeText).join("") ?? "";
const findNextElement = (node) =>
  node.parentNode.childNodes.slice(node.parentNode.childNodes.indexOf(node) + 1).find(({ tagName }) => tagName);
const OUTLINE_ATTRIBUTES = ["href", "title", "start", "src", "alt"];

/**
 * Returns the element structure and text of `node`, without styling. An inline formula is written as ⟨tex⟩, and a
 * display formula as ⟪tex⟫.
 */
function formatNodeOutline(node) {
  if (node.nodeName === "#text") return node.value;
  if (node.nodeName === "#comment") return "<!-->";
  if (hasClass(node, "displayFormula")) return `⟪${getNodeText(node)}⟫`;
  if (hasClass(node, "formulaPlaceholder")) return `⟨${getNodeText(node)}⟩`;
  if (hasClass(node, "header")) return "";
  if (node.nodeName === "pre") return `<pre>${JSON.stringify(getNodeText(node).replace(/^\n$/, ""))}</pre>`;
  const childrenOutline = node.childNodes.map(formatNodeOutline).join("");
  // The renderer wraps the text of every list item in a paragraph, and spaces tight and loose lists identically.
  if (node.nodeName === "p" && node.parentNode.nodeName === "li")
    return childrenOutline + (findNextElement(node)?.nodeName === "p" ? "<hr>" : "");
  if (["#document-fragment", "div", "span"].includes(node.nodeName)) return childrenOutline;
  const attributes = node.attrs
    .filter(({ name }) => OUTLINE_ATTRIBUTES.includes(name))
    .map(
      ({ name, value }) =>
        ` ${name}=${name === "href" ? encodeURI(decodeURI(value.replace(/%(?![\dA-F]{2})/g, "%25"))) : value}`,
    );
  return `<${node.nodeName}${attributes.sort().join("")}>${childrenOutline}</${node.nodeName}>`;
}

export const buildOutline = (html) =>
  formatNodeOutline(parseFragment(html))
    .replace(/\s*(<\/?(?:p|ul|ol|li|blockquote|h\d|hr|pre|br)\b[^>]*>)\s*/g, "$1")
    .trim();

/**
 * Renders `markdown` in one pass and one character at a time, asserts that the HTML is identical, and returns its
 * outline.
 */
export function renderOutline(markdown) {
  const html = renderMarkdownToHtml(markdown);
  expect(renderBlocksToHtml(parseIncrementally([...markdown], { elisionIntervalCharacters: 8 }))).toBe(html);
  return buildOutline(html);
}
