const LAYOUT_DELAY_MS = 500;

/**
 * Sets `data-laid-out` on `element` after `LAYOUT_DELAY_MS`. The browser has then recorded its height, so
 * `content-visibility` can skip it off screen without a layout shift.
 */
export function markAfterLayout(element: HTMLElement | null) {
  const timer = setTimeout(() => element?.setAttribute("data-laid-out", ""), LAYOUT_DELAY_MS);
  return () => clearTimeout(timer);
}
