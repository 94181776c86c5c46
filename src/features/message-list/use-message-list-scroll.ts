import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useStreamStates } from "@/client/stores/stream-store";
import { updateStreamingAnchor } from "./block-shifts";
import { estimateRowHeight, shouldAdjustScrollOnResize, measureRow } from "./row-heights";

// Tolerance for detecting the end of the list, since fractional heights leave a remainder of one or two pixels.
const END_TOLERANCE_PX = 3;

const hasStreamingAnswer = (scrollContainer: Element | null) =>
  Boolean(scrollContainer?.querySelector("[aria-busy=true]"));

/**
 * Returns the height of the "Jump to latest" bar. The bar is removed at the end of the list, so its height is excluded
 * from the distance to scroll.
 */
export const getJumpBarHeight = (scroller: Element | null) =>
  scroller?.parentElement?.querySelector<HTMLElement>(":scope > [data-jump-to-latest]")?.offsetHeight ?? 0;

const measureDistanceToEnd = (scroller: Element | null) =>
  scroller ? scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop - getJumpBarHeight(scroller) : 0;

export type MessageListScroll = ReturnType<typeof useMessageListScroll>;

/** Creates a virtualized list of `rowCount` rows that starts at its end and auto-scrolls until the user scrolls up. */
export function useMessageListScroll(rowCount: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [isAutoScrollEnabled, setIsAutoScrollEnabled] = useState(true);
  const isAutoScrollEnabledRef = useRef(true);
  // `isScrolledUp` is separate from `isAutoScrollEnabled`, since auto-scroll can be disabled while the list is at its
  // end.
  const [isScrolledUp, setIsScrolledUp] = useState(false);
  // The last known `scrollTop`. It is also recorded after each programmatic scroll, because the browser can coalesce
  // that scroll event with a user's upward scroll, which would then be undetected.
  const lastScrollTopRef = useRef(0);
  const recordScrollTop = useCallback(() => void (lastScrollTopRef.current = scroller.current?.scrollTop ?? 0), []);

  const virtualizer = useVirtualizer<HTMLDivElement, HTMLDivElement>({
    count: rowCount,
    getScrollElement: () => scroller.current,
    estimateSize: estimateRowHeight,
    measureElement: measureRow,
    anchorTo: "end",
    // A threshold of -1 is never met, so content that grows below the reading position does not scroll the list.
    scrollEndThreshold: isAutoScrollEnabled ? END_TOLERANCE_PX : -1,
    overscan: 2,
    paddingStart: 8,
    paddingEnd: 6,
    initialRect: { width: 0, height: innerHeight },
    initialOffset: () => Math.max(0, (rowCount / 2) * (estimateRowHeight(0) + estimateRowHeight(1)) - innerHeight),
    directDomUpdates: true,
    directDomUpdatesMode: "position",
  });
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = shouldAdjustScrollOnResize;

  const setAutoScroll = useCallback(
    (isEnabled: boolean) => {
      if (isAutoScrollEnabledRef.current && !isEnabled) virtualizer.cancelScroll();
      isAutoScrollEnabledRef.current = isEnabled;
      setIsAutoScrollEnabled(isEnabled);
      setIsScrolledUp(!isEnabled && measureDistanceToEnd(scroller.current) > END_TOLERANCE_PX);
      if (scroller.current) updateStreamingAnchor(scroller.current, isEnabled);
    },
    [virtualizer],
  );
  const scrollToEnd = useCallback(() => {
    // `virtualizer.scrollToEnd` would keep adjusting to a growing list for seconds, and undo any scroll up during that
    // time.
    if (hasStreamingAnswer(scroller.current)) virtualizer.scrollToOffset(virtualizer.getTotalSize());
    else virtualizer.scrollToEnd();
    recordScrollTop();
  }, [virtualizer, recordScrollTop]);
  const jumpToEnd = useCallback(() => {
    setAutoScroll(true);
    scrollToEnd();
  }, [setAutoScroll, scrollToEnd]);

  /** Enables auto-scroll after a jump if the list is at its end, and disables it otherwise. */
  const updateAutoScroll = useCallback(
    () => setAutoScroll(measureDistanceToEnd(scroller.current) <= END_TOLERANCE_PX),
    [setAutoScroll],
  );
  const isAtLatest = useCallback(
    () => isAutoScrollEnabledRef.current || measureDistanceToEnd(scroller.current) <= END_TOLERANCE_PX,
    [],
  );

  /** Scrolls by `deltaPx` with auto-scroll disabled, even if that reaches the end of a streaming answer. */
  const scrollWithoutAutoScroll = useCallback(
    (deltaPx: number) => {
      setAutoScroll(false);
      if (deltaPx) virtualizer.scrollBy(deltaPx);
      recordScrollTop();
    },
    [setAutoScroll, virtualizer, recordScrollTop],
  );

  useLayoutEffect(() => {
    if (isAutoScrollEnabledRef.current) virtualizer.scrollToEnd();
  }, [virtualizer, rowCount]);

  // Records `scrollTop` after the "Jump to latest" bar is removed, because the browser then clamps `scrollTop`, which
  // must not be treated as an upward scroll.
  useLayoutEffect(() => {
    if (!isScrolledUp) recordScrollTop();
  }, [isScrolledUp, recordScrollTop]);

  // Measures the last row after each stream delta. With only the virtualizer's observer, the scroll would occur after
  // the frame's events and take a second frame.
  useEffect(() => {
    const measureLastRow = () => {
      // Compares `scrollTop` with the recorded offset, so that a scroll up whose event has not fired yet is not undone.
      const isAtEnd =
        isAutoScrollEnabledRef.current &&
        (scroller.current?.scrollTop ?? 0) >
          Math.max(lastScrollTopRef.current, virtualizer.scrollOffset ?? 0) - END_TOLERANCE_PX;
      const row = isAtEnd ? virtualizer.elementsCache.get(rowCount - 1) : undefined;
      if (!row?.isConnected) return;
      virtualizer.resizeItem(rowCount - 1, row.offsetHeight);
      recordScrollTop();
    };
    // Defers `measureLastRow` by two microtasks, so that it runs after React has rendered the stream delta.
    return useStreamStates.subscribe(() => queueMicrotask(() => queueMicrotask(measureLastRow)));
  }, [virtualizer, rowCount, recordScrollTop]);

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const abortController = new AbortController();
    const listenerOptions = { passive: true, signal: abortController.signal };
    const getDistanceToEnd = () => measureDistanceToEnd(element);
    const updateScrolledUp = () =>
      setIsScrolledUp(!isAutoScrollEnabledRef.current && getDistanceToEnd() > END_TOLERANCE_PX);
    lastScrollTopRef.current = element.scrollTop;
    let lastScrollHeight = element.scrollHeight;
    let isFirstScroll = true;
    const handleScroll = () => {
      const { scrollTop, scrollHeight } = element;
      const scrollDeltaPx = scrollTop - lastScrollTopRef.current;
      const heightDeltaPx = scrollHeight - lastScrollHeight;
      [lastScrollTopRef.current, lastScrollHeight] = [scrollTop, scrollHeight];
      // The first measurements can shrink the list and then grow it, so the clamp of `scrollTop` exceeds
      // `heightDeltaPx`.
      const isInitialClamp = isFirstScroll && heightDeltaPx < 0;
      isFirstScroll = false;
      if (getDistanceToEnd() <= END_TOLERANCE_PX) {
        if (scrollDeltaPx > 0 || heightDeltaPx < 0) setAutoScroll(true);
      } else if (scrollDeltaPx < Math.min(0, heightDeltaPx) && !isInitialClamp) setAutoScroll(false);
      // `scrollDeltaPx` is negative because a row shrank. The ResizeObserver treats that as an upward scroll and does
      // not call `scrollToEnd`.
      else if (scrollDeltaPx < 0 && isAutoScrollEnabledRef.current) scrollToEnd();
      updateScrolledUp();
      updateStreamingAnchor(element, isAutoScrollEnabledRef.current);
    };
    element.addEventListener("scroll", handleScroll, listenerOptions);
    // Disables auto-scroll on `wheel`, before the scroll event, since a stream delta could undo the scroll in the same
    // frame.
    element.addEventListener(
      "wheel",
      (event) => event.deltaY < 0 && element.scrollTop > 0 && !event.ctrlKey && setAutoScroll(false),
      listenerOptions,
    );

    // Disables auto-scroll while text is selected during streaming, so that the selection does not move.
    const handleSelectionChange = () => {
      const selection = getSelection();
      if (selection?.type === "Range" && element.contains(selection.anchorNode) && hasStreamingAnswer(element))
        setAutoScroll(false);
    };
    document.addEventListener("selectionchange", handleSelectionChange, listenerOptions);

    // Disables auto-scroll when a collapsed section is expanded, so that its start stays in view.
    const handleClick = ({ target }: Event) =>
      target instanceof Element &&
      target.closest("[aria-expanded=false]:not([aria-haspopup]), details:not([open]) > summary") &&
      setAutoScroll(false);
    element.addEventListener("click", handleClick, listenerOptions);

    // The virtual keyboard and a growing composer shrink the container; code blocks and images that load late grow the
    // rows.
    let containerTop = element.getBoundingClientRect().top;
    const observer = new ResizeObserver(([resizeEntry]) => {
      // Compensates for a banner that appears or disappears below the title bar, so that the reading position does not
      // move.
      if (resizeEntry?.target === element) {
        const movedPx = element.getBoundingClientRect().top - containerTop;
        containerTop += movedPx;
        if (movedPx && !isAutoScrollEnabledRef.current) element.scrollTop += movedPx;
      }
      if (!isAutoScrollEnabledRef.current) return updateScrolledUp();
      if (getDistanceToEnd() <= END_TOLERANCE_PX) recordScrollTop();
      else if (element.scrollTop >= lastScrollTopRef.current) scrollToEnd();
    });
    for (const observedElement of [element, ...element.children]) observer.observe(observedElement);
    return () => {
      abortController.abort();
      observer.disconnect();
    };
  }, [setAutoScroll, scrollToEnd, recordScrollTop]);
  return {
    scroller,
    virtualizer,
    isScrolledUp,
    isAtLatest,
    setAutoScroll,
    updateAutoScroll,
    scrollWithoutAutoScroll,
    jumpToEnd,
  };
}
