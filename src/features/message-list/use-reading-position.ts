import { useLayoutEffect } from "react";
import { trackReadingPosition } from "@/client/sync/saved-location";
import { findFirstVisibleBlock, findTopRow } from "./block-anchor";
import { jumpToMessage, useJump, type ReadingPosition } from "@/client/stores/jump-store";
import type { MessageListScroll } from "./use-message-list-scroll";

/** Reading positions by conversation id. The value is undefined if the conversation was scrolled to its end. */
const savedPositions = new Map<string, ReadingPosition | undefined>();

function measureReadingPosition(scrollContainer: Element): ReadingPosition | undefined {
  const row = findTopRow(scrollContainer);
  if (!row) return undefined;
  const viewportTop = scrollContainer.getBoundingClientRect().top;
  const { block, childIndexes } = findFirstVisibleBlock(row, viewportTop);
  const topPx = block.getBoundingClientRect().top - viewportTop;
  return { depth: Number(row.dataset.index), anchor: { childIndexes, topPx } };
}

/** Saves the reading position when the conversation closes or the page is hidden, and restores it on mount. */
export function useReadingPosition(conversationId: string, { scroller, isAtLatest }: MessageListScroll): void {
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const savedPosition = savedPositions.get(conversationId);
    if (savedPosition && useJump.getState().jump?.conversationId !== conversationId)
      jumpToMessage({ conversationId, ...savedPosition });
    const getPosition = () => (isAtLatest() ? undefined : measureReadingPosition(element));
    const stopTracking = trackReadingPosition(getPosition);
    return () => {
      stopTracking();
      savedPositions.set(conversationId, getPosition());
    };
  }, [conversationId, scroller, isAtLatest]);
}
