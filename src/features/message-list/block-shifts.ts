import { findFirstVisibleBlock, findTopRow } from "./block-anchor";

const BLOCK_SELECTOR = ":scope > article > [data-body] :is([data-blocks] > *, li, tr):not(:has(li, tr))";

interface VerticalSpan {
  top: number;
  bottom: number;
}

/** For each row, the vertical span of each block relative to the row at the last measurement. */
const blockSpansByRow = new WeakMap<Element, Map<Element, VerticalSpan>>();

function measureBlockSpans(row: Element): Map<Element, VerticalSpan> {
  const rowTop = row.getBoundingClientRect().top;
  const spans = new Map<Element, VerticalSpan>();
  for (const block of row.querySelectorAll(BLOCK_SELECTOR)) {
    const { top, bottom } = block.getBoundingClientRect();
    spans.set(block, { top: top - rowTop, bottom: bottom - rowTop });
  }
  return spans;
}

/** For a streaming answer, only the block at the top of the viewport is tracked, with its offset in the row. */
const streamingAnchors = new WeakMap<Element, { block: Element; offsetPx: number }>();

const isStreaming = (row: Element) => row.querySelector(":scope > [aria-busy=true]") !== null;
const measureOffset = (row: Element, block: Element) =>
  block.getBoundingClientRect().top - row.getBoundingClientRect().top;

/** Returns how far the tracked block of `row` has moved since it was last measured. */
function measureAnchorShift(row: Element): number {
  const anchor = streamingAnchors.get(row);
  return anchor?.block.isConnected ? measureOffset(row, anchor.block) - anchor.offsetPx : 0;
}

/**
 * Tracks the block of a streaming answer that is at the top of the viewport after a scroll. Tracks no block while
 * `isFollowing`.
 */
export function updateStreamingAnchor(scrollContainer: Element, isFollowing: boolean): void {
  const topRow = isFollowing ? undefined : findTopRow(scrollContainer);
  for (const row of scrollContainer.firstElementChild?.children ?? []) {
    if (row !== topRow || !isStreaming(row)) {
      streamingAnchors.delete(row);
      continue;
    }
    const { block } = findFirstVisibleBlock(row, scrollContainer.getBoundingClientRect().top);
    // A shift that the row's resize has not reported yet is carried over to the new block.
    streamingAnchors.set(row, { block, offsetPx: measureOffset(row, block) - measureAnchorShift(row) });
  }
}

/**
 * Remeasures the blocks of `row` and returns how many pixels its first visible block has moved. `getScrolledOffPx`
 * returns the height of the row's part above the viewport.
 */
export function measureBlockShift(row: Element, getScrolledOffPx: () => number): number {
  const anchor = streamingAnchors.get(row);
  const anchorShiftPx = Math.round(measureAnchorShift(row));
  if (anchor) anchor.offsetPx += anchorShiftPx;
  // A streaming answer is resized too often to measure all of its blocks.
  if (isStreaming(row)) {
    blockSpansByRow.delete(row);
    return anchorShiftPx;
  }
  streamingAnchors.delete(row);
  const previousSpans = [...(blockSpansByRow.get(row) ?? [])];
  const currentSpans = measureBlockSpans(row);
  blockSpansByRow.set(row, currentSpans);
  if (!previousSpans[0]) return anchorShiftPx;

  const scrolledOffPx = getScrolledOffPx();
  // If the first block is visible, the growth comes from content that the user just expanded, and needs no scroll
  // correction.
  if (previousSpans[0][1].top > scrolledOffPx) return 0;
  const [block, previousSpan] = previousSpans.find(([, { bottom }]) => bottom > scrolledOffPx) ?? [];
  const currentSpan = block && currentSpans.get(block);
  return previousSpan && currentSpan ? Math.round(currentSpan.top - previousSpan.top) : 0;
}
