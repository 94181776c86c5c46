import { measureElement, type VirtualItem, type Virtualizer } from "@tanstack/react-virtual";
import { measureBlockShift } from "./block-shifts";

type RowVirtualizer = Virtualizer<HTMLDivElement, HTMLDivElement>;

// Estimates the height in pixels from `depth`, since prompts and answers alternate. The estimate must not change when a
// page loads, or unmeasured rows would move.
export const estimateRowHeight = (depth: number) => (depth % 2 === 0 ? 76 : 420);

let isResizingAboveViewport = false;

/**
 * Measures `row`. Formulas and images that load late can grow one answer both above and inside the viewport. The
 * virtualizer adjusts the scroll position by all of a resize or not at all, so the part above the viewport is reported
 * first, as a separate resize.
 */
export function measureRow(
  row: HTMLDivElement,
  entry: ResizeObserverEntry | undefined,
  virtualizer: RowVirtualizer,
): number {
  const depth = virtualizer.indexFromElement(row);
  const getMeasurement = () => {
    // Refreshes `measurementsCache`. The returned items are not used, since they are offset while a scroll correction
    // is deferred until the touch ends.
    virtualizer.getVirtualItems();
    return virtualizer.measurementsCache[depth];
  };
  const shiftPx =
    entry && measureBlockShift(row, () => (virtualizer.scrollOffset ?? 0) - (getMeasurement()?.start ?? Infinity));
  if (shiftPx) {
    isResizingAboveViewport = true;
    virtualizer.resizeItem(depth, (getMeasurement()?.size ?? 0) + shiftPx);
    isResizingAboveViewport = false;
  }
  return measureElement(row, entry, virtualizer);
}

/**
 * Returns true if the scroll position must compensate for a resize of `item`. The virtualizer's default does not
 * compensate while the user scrolls up.
 */
export function shouldAdjustScrollOnResize(
  item: VirtualItem,
  _delta: number,
  { scrollOffset, range, itemSizeCache }: RowVirtualizer,
) {
  if (isResizingAboveViewport) return true;
  const isEstimated = (depth: number) =>
    (itemSizeCache.get(depth) ?? estimateRowHeight(depth)) === estimateRowHeight(depth);
  if (item.size !== estimateRowHeight(item.index)) return item.end - 1 < (scrollOffset ?? 0);
  // This row is measured for the first time, so the reading position is the first later row that was already measured.
  for (let depth = item.index + 1; depth <= (range?.endIndex ?? 0); depth++) if (!isEstimated(depth)) return true;
  return item.start < (scrollOffset ?? 0);
}
