import type { RefObject, TouchEvent } from "react";
import { Icon } from "@/ui/icon";
import styles from "./message-list.module.css";

const STABLE_FRAME_COUNT = 3;

/**
 * Stops momentum scrolling, and resolves once `scroller` is stationary. Until then, the compositor overrides any
 * `scrollTop`.
 */
async function stopMomentum(scrollContainer: HTMLElement): Promise<void> {
  scrollContainer.style.overflowY = "hidden";
  for (let stableFrameCount = 0; stableFrameCount < STABLE_FRAME_COUNT;) {
    const previousTop = scrollContainer.scrollTop;
    await new Promise(requestAnimationFrame);
    stableFrameCount = scrollContainer.scrollTop === previousTop ? stableFrameCount + 1 : 0;
  }
  scrollContainer.style.removeProperty("overflow-y");
}

/** Button bar below the message list. It reduces the list's height instead of overlaying messages. */
export function JumpToLatest({ scroller, onJump }: { scroller: RefObject<HTMLElement | null>; onJump: () => void }) {
  // A tap during momentum scrolling only stops the scroll and fires no click event, but it does fire touch events.
  const handleTouchEnd = (event: TouchEvent<HTMLButtonElement>) => {
    const [touch, element] = [event.changedTouches[0], scroller.current];
    if (!touch || !element || !event.currentTarget.contains(document.elementFromPoint(touch.clientX, touch.clientY)))
      return;
    // Prevents the click event, which would target the message that replaces the bar.
    if (event.cancelable) event.preventDefault();
    void stopMomentum(element).then(onJump);
  };
  return (
    <button
      type="button"
      data-jump-to-latest
      className={styles.jumpToLatest}
      onClick={onJump}
      onTouchEnd={handleTouchEnd}
    >
      <Icon name="arrowDown" />
      Jump to latest
    </button>
  );
}
