import { useRef, type TouchEvent } from "react";

interface DragOptions {
  axis: "x" | "y";
  /** Returns whether the `touchstart` event may start a drag. */
  canStart?: (event: TouchEvent<HTMLElement>) => boolean;
  onMove?: (distance: number, element: HTMLElement) => void;
  /** Called when the drag ends. `distance` is 0 if the system cancels the touch. */
  onEnd: (distance: number, element: HTMLElement) => void;
}

const DRAG_THRESHOLD_PX = 10;

/**
 * Returns touch handlers that track a one-finger drag along `axis`. They never call `preventDefault`, so scrolling and
 * text selection stay native.
 */
export function useDrag({ axis, canStart, onMove, onEnd }: DragOptions) {
  const dragStateRef = useRef<{ x: number; y: number; distance?: number }>(null);
  const endDrag = (element: HTMLElement, distanceMultiplier: number) => {
    if (dragStateRef.current?.distance !== undefined)
      onEnd(dragStateRef.current.distance * distanceMultiplier, element);
    dragStateRef.current = null;
  };
  return {
    onTouchStart(event: TouchEvent<HTMLElement>) {
      endDrag(event.currentTarget, 0);
      const touch = event.touches[0];
      // React also bubbles touch events from a portal, such as a sheet that a child has opened.
      const isInside = event.target instanceof Node && event.currentTarget.contains(event.target);
      if (touch && event.touches.length === 1 && isInside && canStart?.(event) !== false)
        dragStateRef.current = { x: touch.clientX, y: touch.clientY };
    },
    onTouchMove({ touches, currentTarget }: TouchEvent<HTMLElement>) {
      const [dragState, touch] = [dragStateRef.current, touches[0]];
      if (!dragState || !touch) return;
      const [deltaX, deltaY] = [touch.clientX - dragState.x, touch.clientY - dragState.y];
      const [mainAxisDelta, crossAxisDelta] = axis === "x" ? [deltaX, deltaY] : [deltaY, deltaX];
      if (dragState.distance === undefined) {
        if (Math.hypot(deltaX, deltaY) < DRAG_THRESHOLD_PX) return;
        if (Math.abs(mainAxisDelta) < 2 * Math.abs(crossAxisDelta) || getSelection()?.type === "Range")
          return void (dragStateRef.current = null);
      }
      dragState.distance = mainAxisDelta;
      onMove?.(mainAxisDelta, currentTarget);
    },
    onTouchEnd: (event: TouchEvent<HTMLElement>) => endDrag(event.currentTarget, 1),
    onTouchCancel: (event: TouchEvent<HTMLElement>) => endDrag(event.currentTarget, 0),
  };
}

// A swipe that starts within 20 px of the left edge is the system's Back gesture.
const EDGE_GESTURE_WIDTH_PX = 20;
export const SWIPE_THRESHOLD_PX = 56;

/**
 * Returns whether the touch can start a horizontal swipe: false at the left edge, in a text field, in a
 * `data-handles-swipes` element or in a horizontally scrollable element.
 */
export function canStartSwipe({ target, touches }: TouchEvent<HTMLElement>): boolean {
  if (
    !(target instanceof Element) ||
    (touches[0]?.clientX ?? 0) < EDGE_GESTURE_WIDTH_PX ||
    target.closest("input, textarea, [data-handles-swipes]")
  )
    return false;
  for (
    let scrollContainer = target.closest("[data-scroll-x]");
    scrollContainer;
    scrollContainer = scrollContainer.parentElement?.closest("[data-scroll-x]") ?? null
  ) {
    if (scrollContainer.scrollWidth > scrollContainer.clientWidth + 1) return false;
  }
  return true;
}
