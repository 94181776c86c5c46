import { useEffect } from "react";
import { useJump, type JumpRequest, type HighlightQuery } from "@/client/stores/jump-store";
import { findTextRanges } from "./text-ranges";
import type { MessageListScroll } from "./use-message-list-scroll";

const findMessageBody = (scrollContainer: Element, depth: number) =>
  scrollContainer.querySelector(`[data-index="${depth}"] [data-body]`);

export function findMatchRange(
  scroller: Element,
  { depth, occurrence = 0 }: JumpRequest,
  highlightQuery: HighlightQuery | null,
): Range | undefined {
  const body = findMessageBody(scroller, depth);
  const ranges = body && highlightQuery ? findTextRanges(body, highlightQuery) : [];
  // Falls back to the last range, since the server counts occurrences in the Markdown source, where link URLs can
  // contain occurrences that are not rendered.
  return ranges[occurrence] ?? ranges.at(-1);
}

/**
 * Highlights matches with the CSS Custom Highlight API, which does not modify the DOM and so affects neither React nor
 * the text selection.
 */
export function useHighlights({ scroller }: MessageListScroll, jumpRequest: JumpRequest | null): void {
  const highlightQuery = useJump((state) => state.highlightQuery);
  useEffect(() => {
    const element = scroller.current;
    if (!element || !highlightQuery || !CSS.highlights) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const updateHighlights = () => {
      timer = undefined;
      const allMatchesHighlight = new Highlight();
      for (const body of element.querySelectorAll("[data-body]"))
        for (const range of findTextRanges(body, highlightQuery)) allMatchesHighlight.add(range);
      const currentRange = jumpRequest && findMatchRange(element, jumpRequest, highlightQuery);
      CSS.highlights
        .set("match", allMatchesHighlight)
        .set("current-match", currentRange ? new Highlight(currentRange) : new Highlight());
    };
    updateHighlights();
    const observer = new MutationObserver(() => (timer ??= setTimeout(updateHighlights, 120)));
    observer.observe(element, { subtree: true, childList: true, characterData: true });
    return () => {
      observer.disconnect();
      clearTimeout(timer);
      CSS.highlights.clear();
    };
  }, [scroller, highlightQuery, jumpRequest]);
}
