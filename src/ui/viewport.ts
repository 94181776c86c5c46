/** Browser toolbars change the viewport height by less than 120 px, so a larger change indicates the keyboard. */
const MIN_KEYBOARD_HEIGHT_PX = 120;
/** The duration of the keyboard's animation, during which the viewport's values can be stale. */
const KEYBOARD_ANIMATION_MS = 350;

const isTouchInputFocused = () =>
  matchMedia("(pointer: coarse)").matches &&
  document.activeElement?.matches("textarea, input:not([type=range], [type=radio], [type=checkbox], [type=file])") ===
    true;

/**
 * Sets `data-keyboard`, `--viewport-height` and `--viewport-top` while the on-screen keyboard is open. Before iOS 27
 * the keyboard shrinks only the visual viewport. Where `interactive-widget` is supported it also shrinks the layout
 * viewport, so the height is also compared with `heightWithoutKeyboard`, measured before a text field was focused.
 */
export function trackVisualViewport(): void {
  const root = document.documentElement;
  let heightWithoutKeyboard = root.clientHeight;
  let lastWidth = root.clientWidth;

  const measureViewport = ({ isAnimationComplete = false } = {}) => {
    if (!visualViewport) return;
    const { height, offsetTop, scale } = visualViewport;
    const hasRotated = root.clientWidth !== lastWidth;
    // After a rotation with the keyboard open, `lastWidth` minus the toolbar allowance approximates the new full
    // height.
    if (hasRotated) heightWithoutKeyboard = root.hasAttribute("data-keyboard") ? lastWidth - MIN_KEYBOARD_HEIGHT_PX : 0;
    lastWidth = root.clientWidth;
    heightWithoutKeyboard = Math.max(
      root.clientHeight,
      isAnimationComplete && !isTouchInputFocused() ? 0 : heightWithoutKeyboard,
    );

    const fullHeight = isTouchInputFocused() ? heightWithoutKeyboard : root.clientHeight;
    // Check `scale`, because pinch zoom also shrinks the visual viewport.
    const isKeyboardOpen = scale < 1.01 && fullHeight - height > MIN_KEYBOARD_HEIGHT_PX;
    root.toggleAttribute("data-keyboard", isKeyboardOpen);
    root.style.setProperty("--viewport-height", isKeyboardOpen ? `${height}px` : null);
    root.style.setProperty("--viewport-top", isKeyboardOpen ? `${offsetTop}px` : null);
  };
  let animationTimer: ReturnType<typeof setTimeout> | undefined;
  const scheduleMeasurements = () => {
    measureViewport();
    requestAnimationFrame(() => measureViewport());
    clearTimeout(animationTimer);
    animationTimer = setTimeout(() => measureViewport({ isAnimationComplete: true }), KEYBOARD_ANIMATION_MS);
  };
  for (const event of ["resize", "scroll"]) visualViewport?.addEventListener(event, scheduleMeasurements);
  for (const event of ["focusin", "focusout", "pageshow", "visibilitychange"])
    addEventListener(event, scheduleMeasurements);
}
