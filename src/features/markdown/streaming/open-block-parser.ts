import type { Nodes, RootContent } from "mdast";
import { parseMarkdown, getStartOffset } from "../syntax/parse";
import {
  findLineElision,
  findParagraphElision,
  restoreElidedNodes,
  findLineStart,
  listOpenNodes,
  isSameTree,
  addElision,
  type Elision,
} from "./elisions";
import { addDefinedLabels } from "./labels";

/** Long text is parsed in slices of this many characters, which keeps the total parse time linear. */
export const SLICE_CHARACTERS = 2000;
// An elision costs two extra parses, so it is attempted only after this many characters have been appended.
const ELISION_INTERVAL_CHARACTERS = 500;

type Labels = ReadonlySet<string>;

/**
 * Parses the unfinalized blocks at the end of an answer on each delta. The finalized part of a long list, table,
 * paragraph or code block is elided from the source and restored in each new tree, so it is not reparsed.
 */
export class OpenBlockParser {
  /** Full text of the open blocks, including elided ranges. */
  text = "";
  nodes: RootContent[] = [];
  private source = "";
  private elisions: Elision[] = [];
  private parsedNodes: RootContent[] = [];
  private elisionThreshold: number;

  constructor(private readonly elisionIntervalCharacters = ELISION_INTERVAL_CHARACTERS) {
    this.elisionThreshold = elisionIntervalCharacters;
  }

  get hasElisions(): boolean {
    return this.elisions.length > 0;
  }

  append(text: string, labels: Labels): void {
    for (let offset = 0; offset < text.length; offset += SLICE_CHARACTERS) {
      if (this.source.length >= this.elisionThreshold) this.shortenSource(addDefinedLabels(this.nodes, labels));
      const slice = text.slice(offset, offset + SLICE_CHARACTERS);
      this.text += slice;
      this.source += slice;
      let tree = parseMarkdown(this.source, labels);
      this.parsedNodes = tree.children;
      if (!restoreElidedNodes(tree, this.elisions)) {
        [this.source, this.elisions] = [this.text, []];
        tree = parseMarkdown(this.source, labels);
        this.parsedNodes = tree.children;
      }
      this.nodes = tree.children;
    }
  }

  /** Removes and returns the leading blocks that further text cannot change, or returns undefined if there are none. */
  takeFinalizedBlocks(): { text: string; nodes: RootContent[] } | undefined {
    for (const node of this.parsedNodes.slice(1).reverse()) {
      const sourceOffset = findLineStart(this.source, getStartOffset(node));
      const isBeforeSplit = (elision: Elision) => elision.start < sourceOffset || elision.type === "root";
      const textOffset = this.elisions
        .filter(isBeforeSplit)
        .reduce((offset, { length }) => offset + length, sourceOffset);
      const index = this.nodes.lastIndexOf(node);
      const previousNode = this.nodes[index - 1];
      // micromark starts the position of a setext heading at the definitions that precede it.
      if (previousNode?.type === "definition" && node.type === "heading") continue;
      if (!canParseIndependently(this.text, textOffset, previousNode)) continue;

      const finalizedSegment = { text: this.text.slice(0, textOffset), nodes: this.nodes.slice(0, index) };
      this.text = this.text.slice(textOffset);
      this.source = this.source.slice(sourceOffset);
      this.nodes = this.nodes.slice(index);
      this.elisions = this.elisions
        .filter((elision) => !isBeforeSplit(elision))
        .map((elision) => ({ ...elision, start: elision.start - sourceOffset, offset: elision.offset - sourceOffset }));
      this.parsedNodes = [];
      this.elisionThreshold = this.elisionIntervalCharacters;
      return finalizedSegment;
    }
    return undefined;
  }

  private shortenSource(labels: Labels): void {
    const completeLinesLength = this.source.lastIndexOf("\n") + 1;
    if (!this.applyLongestElision(completeLinesLength, labels, findLineElision)) {
      this.applyLongestElision(this.source.length, labels, (node, source) =>
        node.type === "paragraph" ? findParagraphElision(node, source) : undefined,
      );
    }
    // The threshold grows with the remaining source, so that failed attempts cost no more than the parsing itself.
    this.elisionThreshold = this.source.length * 1.1 + this.elisionIntervalCharacters;
  }

  /**
   * Applies the longest elision that `findElision` returns within the first `endOffset` characters, if the shortened
   * source parses to the same tree. Returns whether it was applied.
   */
  private applyLongestElision(
    endOffset: number,
    labels: Labels,
    findElision: (node: Nodes, source: string) => Elision | undefined,
  ): boolean {
    const source = this.source.slice(0, endOffset);
    const originalTree = parseMarkdown(source, labels);
    const [longestElision] = listOpenNodes(originalTree)
      .flatMap((node) => findElision(node, source) ?? [])
      .sort((a, b) => b.length - a.length);
    const filterElisionsBefore = (elisions: Elision[], length: number) =>
      elisions.filter(({ start }) => start < length);
    if (
      !longestElision ||
      longestElision.length <= this.elisionIntervalCharacters / 4 ||
      !restoreElidedNodes(originalTree, filterElisionsBefore(this.elisions, endOffset))
    )
      return false;

    const shortenedSource =
      this.source.slice(0, longestElision.offset) + this.source.slice(longestElision.offset + longestElision.length);
    const elisions = addElision(this.elisions, longestElision);
    const shortenedTree = parseMarkdown(shortenedSource.slice(0, endOffset - longestElision.length), labels);
    if (
      !restoreElidedNodes(shortenedTree, filterElisionsBefore(elisions, endOffset - longestElision.length)) ||
      !isSameTree(originalTree, shortenedTree)
    )
      return false;
    [this.source, this.elisions] = [shortenedSource, elisions];
    return true;
  }
}

/**
 * Returns whether the block at `offset` parses identically without the preceding text, for any continuation of `text`.
 */
function canParseIndependently(text: string, offset: number, previousNode: RootContent | undefined): boolean {
  const isAfterBlankLine = text.slice(findLineStart(text, offset - 1), offset).trim() === "";
  // Until the line contains a letter or ends, a prefix such as "1" may still become the next item of the preceding
  // list.
  const isUnambiguous = /[\p{L}\n]/u.test(text.slice(offset));
  // micromark parses "2." or an empty item after indented code as text, even after a blank line.
  const isItemAfterCode = previousNode?.type === "code" && /^ *[-+*\d]/.test(text.slice(offset, offset + 5));
  // The end of an indented code block depends on the preceding block.
  const isIndented = /^ {0,3}\t|^ {4}/.test(text.slice(offset, offset + 4));
  return isAfterBlankLine && isUnambiguous && !isItemAfterCode && !isIndented;
}
