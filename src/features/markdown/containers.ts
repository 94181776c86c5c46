import type { Paragraph, Parent, PhrasingContent, RootContent } from "mdast";
import { parseDirectiveFence, type DirectiveFence } from "./syntax/directive-fence";

interface Details extends Parent {
  type: "details";
  summary: PhrasingContent[];
}
declare module "mdast" {
  interface RootContentMap {
    details: Details;
  }
}

const isTag = (node: RootContent | undefined, tag: string) => node?.type === "html" && node.value === tag;
const isBlank = (node: RootContent) => node.type === "caret" || (node.type === "text" && !node.value.trim());
const createParagraph = (children: PhrasingContent[]): Paragraph => ({ type: "paragraph", children });

/** Matches the directive names that are rendered as an admonition label. */
const ADMONITION_NAME = /^(?:note|tip|info|important|warning|caution|danger)$/i;

const tagCountCache = new WeakMap<RootContent, { openingCount: number; closingCount: number }>();

/**
 * Counts the `<details>` and `</details>` tags in `node`. The result is cached by object identity, which is stable
 * across frames for a finalized node.
 */
function countDetailsTags(node: RootContent): { openingCount: number; closingCount: number } {
  if (!("children" in node))
    return { openingCount: Number(isTag(node, "<details>")), closingCount: Number(isTag(node, "</details>")) };
  let tagCounts = tagCountCache.get(node);
  if (!tagCounts) {
    tagCounts = { openingCount: 0, closingCount: 0 };
    for (const { openingCount, closingCount } of node.children.map(countDetailsTags)) {
      tagCounts.openingCount += openingCount;
      tagCounts.closingCount += closingCount;
    }
    tagCountCache.set(node, tagCounts);
  }
  return tagCounts;
}

export const hasDetailsTag = (nodes: RootContent[]) => nodes.some((node) => isTag(node, "<details>"));

/** Returns a copy of `node` without its last `</details>` tag. */
function removeClosingTag(node: RootContent): RootContent {
  if (!("children" in node)) return { type: "text", value: "" };
  const children: RootContent[] = node.children;
  const lastIndex = children.findLastIndex((child) => countDetailsTags(child).closingCount > 0);
  return Object.assign({}, node, {
    children: children.map((child, index) => (index === lastIndex ? removeClosingTag(child) : child)),
  });
}

/** Removes the whitespace next to a details tag, which `white-space: pre-line` would show as an empty line. */
function trimPhrasing(nodes: PhrasingContent[]): PhrasingContent[] {
  return nodes.flatMap((node, index): PhrasingContent[] => {
    if (node.type !== "text") return [node];
    const trimmedStart = index === 0 ? node.value.trimStart() : node.value;
    const value = index === nodes.length - 1 ? trimmedStart.trimEnd() : trimmedStart;
    return value ? [{ type: "text", value }] : [];
  });
}

/** Removes `<b>` and `<strong>` tags from a text `node`. Models often add them to a summary, which is already bold. */
const removeBoldTags = (node: PhrasingContent): PhrasingContent =>
  node.type === "text" ? { type: "text", value: node.value.replace(/<\/?(?:b|strong)>/g, "") } : node;

/** Returns the paragraph that shows an opening fence's label, title and attributes, if it has any. */
function createDirectiveHeader({ name = "", title, attributes }: DirectiveFence): Paragraph[] {
  const lines = [title, ...attributes.map(({ name, value }) => `${name[0]?.toUpperCase()}${name.slice(1)}: ${value}`)];
  const text = lines.filter(Boolean).join("\n");
  const children: PhrasingContent[] = [];
  if (ADMONITION_NAME.test(name)) children.push({ type: "text", value: `[!${name.toUpperCase()}]` });
  if (text) children.push({ type: "strong", children: [{ type: "text", value: text }] });
  return children.length > 0 ? [createParagraph(children)] : [];
}

class ContainerBuilder {
  readonly blocks: RootContent[] = [];
  private readonly openDetails: Details[] = [];
  private openDirectiveCount = 0;

  addBlock(block: RootContent, nextBlock: RootContent | undefined): void {
    if (block.type === "html") return this.addFence(block.value);
    const { openingCount, closingCount } = countDetailsTags(block);
    if (block.type === "paragraph" && (openingCount + closingCount > 0 || this.isSummaryExpected()))
      return this.addParagraph(block, nextBlock);
    // The closing tag can be the end of a list item or a table row.
    const hasClosingTag = closingCount > openingCount && this.openDetails.length > 0;
    this.appendBlock(hasClosingTag ? removeClosingTag(block) : block);
    if (hasClosingTag) this.openDetails.pop();
  }

  private appendBlock(block: RootContent): void {
    (this.openDetails.at(-1)?.children ?? this.blocks).push(block);
  }

  private isSummaryExpected(): boolean {
    const details = this.openDetails.at(-1);
    return details?.summary.length === 0 && details.children.length === 0;
  }

  private addFence(line: string): void {
    const fence = parseDirectiveFence(line);
    if (fence?.name) {
      this.openDirectiveCount++;
      for (const header of createDirectiveHeader(fence)) this.appendBlock(header);
    } else if (this.openDirectiveCount > 0) this.openDirectiveCount--;
    else this.appendBlock(createParagraph([{ type: "text", value: line }]));
  }

  /** Splits the paragraph at its details and summary tags. A tag that occurs inside a sentence remains literal text. */
  private addParagraph({ children }: Paragraph, nextBlock: RootContent | undefined): void {
    let pendingNodes: PhrasingContent[] = [];
    let isInSummary = false;
    const flushPendingNodes = () => {
      const nodes = trimPhrasing(pendingNodes);
      const details = this.openDetails.at(-1);
      if (isInSummary && details) details.summary = nodes.map(removeBoldTags);
      else if (nodes.length > 0) this.appendBlock(createParagraph(nodes));
      pendingNodes = [];
      isInSummary = false;
    };
    const isDetailsOpener = (index: number) => {
      const nextNonBlankNode = children.slice(index + 1).find((node) => !isBlank(node));
      const previousNode = children[index - 1];
      const isAtLineStart = !previousNode || (previousNode.type === "text" && previousNode.value.endsWith("\n"));
      const adjacentNode = children[index + 1];
      const isAtLineEnd = !nextNonBlankNode || (adjacentNode?.type === "text" && adjacentNode.value.startsWith("\n"));
      const nextBlockFirstChild = nextBlock?.type === "paragraph" ? nextBlock.children[0] : undefined;
      return isTag(nextNonBlankNode ?? nextBlockFirstChild, "<summary>") || (isAtLineStart && isAtLineEnd);
    };

    for (const [index, node] of children.entries()) {
      if (isTag(node, "<details>") && isDetailsOpener(index)) {
        flushPendingNodes();
        const details: Details = { type: "details", summary: [], children: [] };
        this.appendBlock(details);
        this.openDetails.push(details);
      } else if (isTag(node, "<summary>") && this.isSummaryExpected() && pendingNodes.every(isBlank))
        isInSummary = true;
      else if (isTag(node, "</summary>") && isInSummary) flushPendingNodes();
      else if (isTag(node, "</details>") && this.openDetails.length > 0) {
        flushPendingNodes();
        this.openDetails.pop();
      } else pendingNodes.push(node);
    }
    flushPendingNodes();
  }
}

/**
 * Nests the blocks between `<details>` and `</details>` in a `details` node, and removes directive fences. The parser
 * leaves these as siblings, so that streaming can finalize each block inside a container that is still open.
 */
export function groupContainers(blocks: RootContent[]): RootContent[] {
  const builder = new ContainerBuilder();
  for (const [index, block] of blocks.entries()) builder.addBlock(block, blocks[index + 1]);
  return builder.blocks;
}
