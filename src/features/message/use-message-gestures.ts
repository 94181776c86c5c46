import { useRef, type MouseEvent, type PointerEvent } from "react";
import type { Message } from "@/protocol/conversation";
import { canStartSwipe, SWIPE_THRESHOLD_PX, useDrag } from "@/ui/use-drag";
import { switchBranch } from "@/client/actions/branch-actions";
import { useRevealedMessageStore } from "@/client/stores/revealed-message-store";

// 420 ms is slightly below the operating system's long-press threshold, at which a text selection still starts.
const LONG_PRESS_MS = 420;

function setHorizontalOffset(element: HTMLElement, distancePx: number): void {
  element.style.translate = distancePx ? `${distancePx}px` : "";
}

/**
 * Returns the gesture props of `message`: a tap or long press reveals its actions, and a horizontal swipe switches to a
 * sibling.
 */
export function useMessageGestures(conversationId: string, message: Message) {
  const { id, siblingIds = [] } = message;
  const longPressTimerRef = useRef<ReturnType<typeof setTimeout>>(undefined);
  const wasLongPress = useRef(false);
  const findSiblingId = (distancePx: number) => siblingIds[siblingIds.indexOf(id) - Math.sign(distancePx)];
  const cancelLongPress = () => clearTimeout(longPressTimerRef.current);

  const swipeHandlers = useDrag({
    axis: "x",
    canStart: (event) => siblingIds.length > 1 && canStartSwipe(event),
    onMove: (distancePx, element) => {
      cancelLongPress();
      setHorizontalOffset(element, distancePx * (findSiblingId(distancePx) ? 0.6 : 0.15));
    },
    onEnd(distancePx, element) {
      const targetMessageId = Math.abs(distancePx) > SWIPE_THRESHOLD_PX ? findSiblingId(distancePx) : undefined;
      setHorizontalOffset(element, 0);
      if (targetMessageId) void switchBranch(conversationId, message, targetMessageId, element);
    },
  });

  return {
    ...swipeHandlers,
    "data-has-branches": siblingIds.length > 1 || undefined,
    onPointerDown({ pointerType }: PointerEvent) {
      wasLongPress.current = false;
      if (pointerType === "mouse") return;
      longPressTimerRef.current = setTimeout(() => {
        wasLongPress.current = true;
        useRevealedMessageStore.setState({ id });
      }, LONG_PRESS_MS);
    },
    onPointerUp: cancelLongPress,
    onPointerCancel: cancelLongPress,
    onClick({ target, currentTarget }: MouseEvent) {
      const isOnText = target instanceof Element && currentTarget.contains(target) && !target.closest("a, button");
      if (!isOnText || wasLongPress.current || getSelection()?.type === "Range") return;
      useRevealedMessageStore.setState((state) => ({ id: state.id === id ? null : id }));
    },
  };
}
