import { useEffect, useLayoutEffect, useRef } from "react";
import { resolveBlock } from "./block-anchor";
import { type BlockAnchor, resetJumpState, useJump, type JumpRequest } from "@/client/stores/jump-store";
import { type LoadedConversation } from "@/client/stores/loaded-conversation";
import { findMatchRange, useHighlights } from "./use-highlights";
import { useReadingPosition } from "./use-reading-position";
import { getJumpBarHeight, type MessageListScroll } from "./use-message-list-scroll";

/**
 * Executes jump requests: scrolls to the row's estimated offset immediately, and to the exact line once its page has
 * loaded.
 */
export function useJumps(
  conversationId: string,
  path: LoadedConversation["path"],
  scrollController: MessageListScroll,
): JumpRequest | null {
  const jumpRequest = useJump((state) => (state.jump?.conversationId === conversationId ? state.jump : null));
  const { scroller, virtualizer, setAutoScroll, updateAutoScroll, scrollWithoutAutoScroll, jumpToEnd, isScrolledUp } =
    scrollController;
  const targetMessage = jumpRequest ? path[jumpRequest.depth] : undefined;
  const isReady =
    targetMessage !== undefined &&
    (!jumpRequest?.branchSwitch || jumpRequest.branchSwitch.messageId === targetMessage.id);
  const isBeyondPath = jumpRequest?.anchor !== undefined && jumpRequest.depth >= path.length;
  const completedJumpRef = useRef<JumpRequest>(null);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!jumpRequest || !element || completedJumpRef.current === jumpRequest || (jumpRequest.branchSwitch && !isReady))
      return;
    // The saved position was on a longer branch than the one that is active now.
    if (isBeyondPath) {
      completedJumpRef.current = jumpRequest;
      return jumpToEnd();
    }
    setAutoScroll(false);
    if (isReady) completedJumpRef.current = jumpRequest;

    const row = element.querySelector<HTMLDivElement>(`[data-index="${jumpRequest.depth}"]`);
    if (jumpRequest.branchSwitch?.isKeyboardInitiated)
      row?.querySelector<HTMLElement>("[aria-label=Branches] button:enabled")?.focus({ preventScroll: true });
    // A sibling message that fits is aligned with the bottom edge of the previous message. A taller sibling is scrolled
    // to its start.
    const endPx = jumpRequest.branchSwitch ? jumpRequest.branchSwitch.bottom - element.getBoundingClientRect().top : 0;
    if (row && row.offsetHeight <= endPx && endPx <= element.clientHeight) {
      const alignBottomEdge = () =>
        virtualizer.scrollBy(row.getBoundingClientRect().bottom - element.getBoundingClientRect().top - endPx, {
          onSettled: updateAutoScroll,
        });
      virtualizer.scrollToIndex(jumpRequest.depth, { align: "start", onSettled: alignBottomEdge });
      return;
    }
    const scrollToAnchor = ({ childIndexes, topPx }: BlockAnchor) => {
      const anchorRow = element.querySelector(`[data-index="${jumpRequest.depth}"]`);
      if (!anchorRow) return;
      const blockTop = resolveBlock(anchorRow, childIndexes).getBoundingClientRect().top;
      scrollWithoutAutoScroll(blockTop - element.getBoundingClientRect().top - topPx);
    };
    const scrollToOccurrence = () => {
      if (jumpRequest.anchor) return scrollToAnchor(jumpRequest.anchor);
      const range =
        completedJumpRef.current === jumpRequest
          ? findMatchRange(element, jumpRequest, useJump.getState().highlightQuery)
          : undefined;
      if (!range) return updateAutoScroll();
      for (const details of element.querySelectorAll("details"))
        if (details.contains(range.startContainer)) details.open = true;
      const horizontalScroller = range.startContainer.parentElement?.closest("[data-scroll-x]");
      horizontalScroller?.scrollBy({
        left:
          range.getBoundingClientRect().left -
          horizontalScroller.getBoundingClientRect().left -
          horizontalScroller.clientWidth / 2,
      });
      const rangeTopPx = range.getBoundingClientRect().top - element.getBoundingClientRect().top;
      scrollWithoutAutoScroll(rangeTopPx > element.clientHeight * 0.7 ? rangeTopPx - element.clientHeight / 3 : 0);
    };
    virtualizer.scrollToIndex(jumpRequest.depth, { align: "start", onSettled: () => isReady && scrollToOccurrence() });
  }, [
    jumpRequest,
    isReady,
    isBeyondPath,
    jumpToEnd,
    scroller,
    virtualizer,
    setAutoScroll,
    updateAutoScroll,
    scrollWithoutAutoScroll,
  ]);

  // Keeps a match on the last visible line in view when the "Jump to latest" bar appears over that line.
  useLayoutEffect(() => {
    const element = scroller.current;
    const range =
      isScrolledUp &&
      element &&
      completedJumpRef.current &&
      findMatchRange(element, completedJumpRef.current, useJump.getState().highlightQuery);
    const hiddenPx = range ? range.getBoundingClientRect().bottom - element.getBoundingClientRect().bottom : 0;
    if (hiddenPx > 0 && hiddenPx <= getJumpBarHeight(element)) scrollWithoutAutoScroll(Math.ceil(hiddenPx));
  }, [isScrolledUp, scroller, scrollWithoutAutoScroll]);

  useHighlights(scrollController, jumpRequest);
  useReadingPosition(conversationId, scrollController);
  // Resets the jump state on unmount, unless the jump targets the next conversation.
  useEffect(
    () => () =>
      void ((useJump.getState().jump?.conversationId ?? conversationId) === conversationId && resetJumpState()),
    [conversationId],
  );
  return jumpRequest?.anchor ? null : jumpRequest;
}
