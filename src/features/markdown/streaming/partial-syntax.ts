import type { Node, Nodes, PhrasingContent, RootContent } from "mdast";
import { getOpenTagName, isPartialTag } from "../syntax/html-tags";
import { hasMathSymbols } from "@/protocol/math-rules";

interface Caret extends Node {
  type: "caret";
}
declare module "mdast" {
  interface PhrasingContentMap {
    caret: Caret;
  }
  interface RootContentMap {
    caret: Caret;
  }
}

const CARET: Caret = { type: "caret" };

// Matches a line that contains only the markers of a list, heading, rule, fence or table row, so its block type is
// still ambiguous.
const AMBIGUOUS_LINE_PATTERN =
  /^[ \t>]*(?:(?:[-+*=_#>~ \t]|\d+(?!\d)[.)]?|\[[ xX]?\]?)*|(?:[-+*] +|\d+[.)] +)?(?:```|~~~|\|).*|::?|:::.*)$/;
// Matches an incomplete delimiter, escape, command or entity at the end of the text. A single tilde is excluded because
// it is never syntax.
const AMBIGUOUS_SUFFIX_PATTERN = /(?:[*_`$\\]+|~~+|&#?\w{0,8}|\\b(?:e(?:g(?:i(?:n(?:\{[\w*]*)?)?)?)?)?)?$/i;
const UNCLOSED_FORMULA = /\\[([](?:(?!\\[)\]]).)*$|(?<=\w.*)\\begin\{(?:(?!\\end\{[\w*]+\})[^`\n])*$/;
const MAX_AMBIGUOUS_LINE_CHARACTERS = 2000;
// An unmatched opening delimiter followed by more characters than this is treated as literal text.
const MAX_HIDDEN_CHARACTERS = 160;

/** Returns `text` without the suffix whose meaning the next characters could still change. */
export function getStablePrefix(text: string): string {
  const lastLineOffset = text.lastIndexOf("\n") + 1;
  if (
    text.length - lastLineOffset < MAX_AMBIGUOUS_LINE_CHARACTERS &&
    AMBIGUOUS_LINE_PATTERN.test(text.slice(lastLineOffset))
  )
    return text.slice(0, lastLineOffset);
  const suffix = text.slice(-40);
  const tagIndex = suffix.lastIndexOf("<");
  const ambiguousIndex =
    tagIndex >= 0 && isPartialTag(suffix.slice(tagIndex)) ? tagIndex : suffix.search(AMBIGUOUS_SUFFIX_PATTERN);
  const stablePrefix = text.slice(0, text.length - suffix.length + ambiguousIndex);
  // The parser treats the opening delimiter of an incomplete formula as an escaped bracket, so it is detected in the
  // source.
  const searchWindow = stablePrefix.slice(-MAX_HIDDEN_CHARACTERS);
  const formulaIndex = searchWindow.search(UNCLOSED_FORMULA);
  return formulaIndex < 0 ? stablePrefix : stablePrefix.slice(0, formulaIndex - searchWindow.length);
}

// Matches opening delimiters. In a text node they are always unmatched, since the parser converts matched pairs to
// nodes.
const OPENING_DELIMITER_PATTERN =
  /`+|!?\[(?=(?:[^[\]]|\[[^[\]]*\])*(?:\[[^[\]]*)?$|(?:[^[\]]|\[[^[\]]*\])*\](?:\(|$))|(?<![\dA-Za-z*_])(?:\*{1,3}|_{1,3})(?![\s*_])|~~(?!\s)|(?<![\dA-Za-z])\$|<(?=https?:)/g;

const createTextNodes = (value: string): PhrasingContent[] => (value ? [{ type: "text", value }] : []);
export const getPlainText = (nodes: Nodes[]): string =>
  nodes.map((node) => ("children" in node ? getPlainText(node.children) : "value" in node ? node.value : "")).join("");

/**
 * Returns the nodes to render for the unmatched `opener` and `followingNodes`, or undefined if `opener` is literal
 * text.
 */
function completeDelimiter(opener: string, followingNodes: PhrasingContent[]): PhrasingContent[] | undefined {
  const followingText = getPlainText(followingNodes);
  if (opener.startsWith("`"))
    return followingText.includes("\n") ? undefined : [{ type: "inlineCode", value: followingText }];
  if (opener.endsWith("[")) {
    const [, label = "", destination] =
      /^((?:[^[\]]|\[[^[\]]*(?:\]|$))*)(?:\]$|\](\([^)]*)$|$)/.exec(followingText) ?? [];
    if ((!label && followingText) || (destination === undefined && label.length > MAX_HIDDEN_CHARACTERS))
      return undefined;
    return opener === "[" && !label.startsWith("^") ? createTextNodes(label.replace(/[*`]/g, "")) : [];
  }
  if (opener === "$") {
    const isPrice = /^[\d\s.,;)]/.test(followingText) && !hasMathSymbols(followingText);
    const isProse = !hasMathSymbols(followingText) && /\s\p{L}{3,}\s/u.test(followingText);
    return isPrice || isProse || (followingText.length > MAX_HIDDEN_CHARACTERS && !followingText.startsWith("$"))
      ? undefined
      : [];
  }
  if (opener === "<") return [];
  const type = opener === "~~" ? "delete" : opener.length === 1 ? "emphasis" : "strong";
  return [{ type, children: completePartialPhrasing(followingNodes) }];
}

function completePartialPhrasing(nodes: PhrasingContent[]): PhrasingContent[] {
  for (const [index, node] of nodes.entries()) {
    const tagName = getOpenTagName(node);
    const followingNodes = tagName && nodes.slice(index + 1);
    // A tag that is followed by whitespace is treated as literal text.
    if (followingNodes && /^(?:\S.{0,40})?$/.test(getPlainText(followingNodes)))
      return [
        ...nodes.slice(0, index),
        { type: "inlineElement", tagName, children: completePartialPhrasing(followingNodes) },
      ];
    if (node.type !== "text") continue;
    for (const { 0: opener, index: openerIndex } of node.value.matchAll(OPENING_DELIMITER_PATTERN)) {
      const completedNodes = completeDelimiter(opener, [
        ...createTextNodes(node.value.slice(openerIndex + opener.length)),
        ...nodes.slice(index + 1),
      ]);
      if (completedNodes)
        return [...nodes.slice(0, index), ...createTextNodes(node.value.slice(0, openerIndex)), ...completedNodes];
    }
  }
  // A trailing bare URL is rendered as text, because its destination changes with each delta.
  const lastNode = nodes.at(-1);
  const isBareUrl = lastNode?.type === "link" && lastNode.url.endsWith(getPlainText([lastNode]));
  return isBareUrl ? [...nodes.slice(0, -1), ...lastNode.children] : nodes;
}

/** Removes the last line of `nodes` if it starts with "|": it is a table header whose delimiter row has not arrived. */
function removePartialTableHeader(nodes: PhrasingContent[]): PhrasingContent[] {
  const index = nodes.findLastIndex(
    (node, nodeIndex) => node.type === "text" && (nodeIndex === 0 ? /(^|\n)\|/ : /\n\|/).test(node.value),
  );
  const node = nodes[index];
  if (node?.type !== "text") return nodes;
  const headerIndex = node.value.lastIndexOf("\n|");
  const headerText = node.value.slice(headerIndex + 1) + getPlainText(nodes.slice(index + 1));
  return headerText.includes("\n")
    ? nodes
    : [...nodes.slice(0, index), ...createTextNodes(node.value.slice(0, Math.max(0, headerIndex)))];
}

// Number of trailing nodes searched for an unmatched delimiter. Bounds the cost for a long paragraph.
const MAX_INSPECTED_NODES = 24;

function completePartialBlock(node: RootContent, source: string): RootContent {
  if (node.type === "paragraph" || node.type === "heading") {
    const trailingNodes = node.children.slice(-MAX_INSPECTED_NODES);
    const completedNodes = source.endsWith("\n\n")
      ? trailingNodes
      : completePartialPhrasing(removePartialTableHeader(trailingNodes));
    return { ...node, children: [...node.children.slice(0, -MAX_INSPECTED_NODES), ...completedNodes, CARET] };
  }
  if (node.type === "code") return { ...node, data: { isUnclosed: true, isLastLineComplete: source.endsWith("\n") } };
  if (node.type === "math" && node.data?.isUnclosed) return { type: "paragraph", children: [CARET] };
  const lastChild = "children" in node && node.type !== "table" ? node.children.at(-1) : undefined;
  if (!lastChild || !("children" in node)) return node;
  return Object.assign({}, node, {
    children: [...node.children.slice(0, -1), completePartialBlock(lastChild, source)],
  });
}

/**
 * Returns `blocks` with the partial syntax of the last block completed: emphasis and code are closed, and incomplete
 * links and formulas are hidden.
 */
export function completePartialBlocks(blocks: RootContent[], source: string): RootContent[] {
  const lastBlock = blocks.at(-1);
  return lastBlock
    ? [...blocks.slice(0, -1), completePartialBlock(lastBlock, source)]
    : [{ type: "paragraph", children: [CARET] }];
}
