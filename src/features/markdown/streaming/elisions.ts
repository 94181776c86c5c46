import type { Nodes, Paragraph, PhrasingContent, Root, RootContent } from "mdast";
import { getOpenTagName } from "../syntax/html-tags";
import { MAX_INLINE_MATH_CHARACTERS } from "@/protocol/math-rules";
import { getEndOffset, getStartOffset } from "../syntax/parse";
import { listDefinitions } from "./labels";

/** A finalized range that was removed from an open block's source, with its parsed nodes. */
export interface Elision {
  /** Node type of the block that the range belongs to. `start` is that block's offset in the shortened source. */
  type: Nodes["type"];
  start: number;
  offset: number;
  length: number;
  /** Child nodes to restore. For a code block, one text node per removed range of lines. */
  nodes: RootContent[];
}

export const findLineStart = (source: string, offset: number) => offset && source.lastIndexOf("\n", offset - 1) + 1;

/** Returns `node` and, recursively, its last child. */
export function listOpenNodes(node: Nodes): Nodes[] {
  const lastChild = "children" in node ? node.children.at(-1) : undefined;
  return lastChild ? [node, ...listOpenNodes(lastChild)] : [node];
}

const getColumn = (node: Nodes | undefined) => node?.position?.start.column ?? 0;

const CONTAINER_TYPES = ["root", "blockquote", "list", "listItem", "table"];

/**
 * Returns an elision for the lines of the open block `node` that can no longer change. The first child, which
 * determines the block's type, and the last child are excluded. `source` must end at a line boundary.
 */
export function findLineElision(node: Nodes, source: string): Elision | undefined {
  const block = { type: node.type, start: getStartOffset(node) };
  if (node.type === "code" && /^(```|~~~)/.test(source.slice(block.start, block.start + 3))) {
    const lines = node.value.split("\n");
    const finalizedLines = lines.slice(
      0,
      Math.max(
        0,
        lines.findLastIndex((line) => line.trim()),
      ),
    );
    const offset = source.indexOf("\n", block.start) + 1;
    const endOffset = finalizedLines.reduce((lineOffset) => source.indexOf("\n", lineOffset) + 1, offset);
    return {
      ...block,
      offset,
      length: endOffset - offset,
      nodes: [{ type: "text", value: `${finalizedLines.join("\n")}\n` }],
    };
  }
  if (!("children" in node) || !CONTAINER_TYPES.includes(node.type)) return undefined;
  const nodes = node.children.slice(1, -1);
  const [secondChild, lastChild] = [nodes[0], node.children.at(-1)];
  // Definitions must remain in the source, so that the parser still resolves references to them.
  if (!secondChild || !lastChild || nodes.some((child) => listDefinitions(child).length > 0)) return undefined;
  // An under-indented bullet sets the indentation of the rest of its item, so it stays in the source.
  const contentColumn = node.type === "listItem" ? getColumn(node.children[0]) : 0;
  if (nodes.some((child) => child.type === "list" && getColumn(child) < contentColumn)) return undefined;
  const offset = findLineStart(source, getStartOffset(secondChild));
  return { ...block, offset, length: findLineStart(source, getStartOffset(lastChild)) - offset, nodes };
}

// Matches a delimiter that later text could turn into the start of emphasis, code, a link or a display formula.
const UNCLOSED_SYNTAX_PATTERN = /[`[]|[*~<](?!\s)|(?<![\p{L}\p{N}])_(?!\s)|\$\$|\]\(|\\begin/u;
const CLOSED_BRACKETS = /(?<!\\)\[[^[\]\\]*\](?=[\s.,;])/g;

/**
 * Returns an elision for the longest prefix of `paragraph` that ends at a word boundary and has no unclosed delimiter.
 */
export function findParagraphElision(paragraph: Paragraph, source: string): Elision | undefined {
  const start = getStartOffset(paragraph);
  const maxOffset = getEndOffset(paragraph) - MAX_INLINE_MATH_CHARACTERS - 10;
  let longestElision: Elision | undefined;
  // A paragraph that starts with "[" or contains "|" may still become a definition or a table header.
  if (/^\[(?![^\]\n]*\][^:])/.test(source.slice(start, start + 200)) || source.includes("|", start)) return undefined;

  for (const [index, child] of paragraph.children.entries()) {
    if (getStartOffset(child) >= maxOffset || getOpenTagName(child)) break;
    if (child.type !== "text") continue;
    const childSource = child.position ? source.slice(getStartOffset(child), getEndOffset(child)) : child.value;
    if (UNCLOSED_SYNTAX_PATTERN.test(childSource.replace(CLOSED_BRACKETS, ""))) break;
    // Source offsets are valid in `child.value` only if the prefix contains no escape or line prefix.
    const prefix = /^[^]*[ 。，！？](?=\p{L})/u.exec(childSource.slice(0, maxOffset - getStartOffset(child)))?.[0];
    if (!prefix || !child.position || !child.value.startsWith(prefix) || /\[[^\]]*$/.test(prefix)) continue;
    const nodes: PhrasingContent[] = [...paragraph.children.slice(0, index), { type: "text", value: prefix }];
    longestElision = {
      type: "paragraph",
      start,
      offset: start,
      length: getStartOffset(child) + prefix.length - start,
      nodes,
    };
  }
  return longestElision;
}

/** Concatenates two node lists and merges adjacent text nodes at the boundary, as the parser does. */
function concatNodes(leadingNodes: RootContent[], trailingNodes: RootContent[]): RootContent[] {
  const [lastLeadingNode, firstTrailingNode] = [leadingNodes.at(-1), trailingNodes[0]];
  if (lastLeadingNode?.type !== "text" || firstTrailingNode?.type !== "text")
    return [...leadingNodes, ...trailingNodes];
  return [
    ...leadingNodes.slice(0, -1),
    { type: "text", value: lastLeadingNode.value + firstTrailingNode.value },
    ...trailingNodes.slice(1),
  ];
}

function findBlock(node: Nodes, elision: Elision): Nodes | undefined {
  if (node.type === elision.type && (node.type === "root" || getStartOffset(node) === elision.start)) return node;
  const child =
    "children" in node
      ? node.children.findLast((candidate) => candidate.position && getStartOffset(candidate) <= elision.start)
      : undefined;
  return child && findBlock(child, elision);
}

/**
 * Reinserts the nodes of `elisions` into the newly parsed `tree`. Returns false if a target block no longer exists, as
 * when a paragraph has become a heading.
 */
export function restoreElidedNodes(tree: Root, elisions: Elision[]): boolean {
  const blocks = elisions.map((elision) => findBlock(tree, elision));
  for (const [index, { nodes }] of elisions.entries()) {
    const block = blocks[index];
    if (!block) return false;
    if (block.type === "code")
      block.value = nodes.map((node) => ("value" in node ? node.value : "")).join("") + block.value;
    else if ("children" in block) {
      const children: RootContent[] = block.children;
      const retainedChildCount = block.type === "paragraph" ? 0 : 1;
      Object.assign(block, {
        children: [...children.slice(0, retainedChildCount), ...concatNodes(nodes, children.slice(retainedChildCount))],
      });
    }
  }
  return true;
}

/**
 * Returns `elisions` adjusted for the removal of `newElision` from the source. Elisions inside its range are merged
 * into it, since its nodes already contain theirs.
 */
export function addElision(elisions: Elision[], newElision: Elision): Elision[] {
  const endOffset = newElision.offset + newElision.length;
  const mergedElision = { ...newElision };
  const otherElisions = elisions.flatMap((elision) => {
    const isSameBlock = elision.type === newElision.type && elision.start === newElision.start;
    if (!isSameBlock && elision.start < newElision.offset) return elision;
    if (!isSameBlock && elision.start >= endOffset)
      return { ...elision, start: elision.start - newElision.length, offset: elision.offset - newElision.length };
    if (isSameBlock) mergedElision.nodes = concatNodes(elision.nodes, newElision.nodes);
    mergedElision.length += elision.length;
    return [];
  });
  return [...otherElisions, mergedElision];
}

// `spread` is ignored because tight and loose lists are rendered identically.
const IGNORED_NODE_KEYS = ["position", "spread"];

export function isSameTree(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...keys].every(
    (key) => IGNORED_NODE_KEYS.includes(key) || isSameTree(Reflect.get(a, key), Reflect.get(b, key)),
  );
}
