/**
 * Elements whose children are searched for a more precise anchor. Paragraphs, formulas and table rows are anchors
 * themselves.
 */
const CONTAINER_SELECTOR = "div, ul, ol, li, blockquote, details[open], table, tbody, pre, pre > code";

const findMessageBody = (row: Element) => row.querySelector(":scope > article [data-body]");

/** Finds the innermost block of `row` that is the first to end below `viewportTop`. Falls back to `row` itself. */
export function findFirstVisibleBlock(row: Element, viewportTop: number): { block: Element; childIndexes: number[] } {
  const body = findMessageBody(row);
  if (!body || body.getBoundingClientRect().top > viewportTop) return { block: row, childIndexes: [] };
  const childIndexes: number[] = [];
  let block = body;
  while (block.matches(CONTAINER_SELECTOR)) {
    const index = [...block.children].findIndex((child) => child.getBoundingClientRect().bottom > viewportTop);
    const child = block.children[index];
    if (!child) break;
    childIndexes.push(index);
    block = child;
  }
  return { block: childIndexes.length > 0 ? block : row, childIndexes };
}

/** Returns the block that `findFirstVisibleBlock` described with `childIndexes`, or its nearest existing ancestor. */
export function resolveBlock(row: Element, childIndexes: number[]): Element {
  let block = (childIndexes.length > 0 && findMessageBody(row)) || row;
  for (const index of childIndexes) {
    const child = block.children[index];
    if (!child) break;
    // A block in a collapsed details element cannot be scrolled to.
    if (block instanceof HTMLDetailsElement) block.open = true;
    block = child;
  }
  return block;
}

/** Returns the row of `scroller` that is at the top of its viewport. */
export function findTopRow(scrollContainer: Element): HTMLElement | undefined {
  const viewportTop = scrollContainer.getBoundingClientRect().top;
  return [...scrollContainer.querySelectorAll<HTMLElement>(":scope > * > [data-index]")].find(
    (row) => row.getBoundingClientRect().bottom > viewportTop,
  );
}
