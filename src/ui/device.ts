import { useSyncExternalStore, type KeyboardEvent } from "react";

const WIDE_SCREEN_QUERY = "(min-width: 1024px)";

function subscribeToWidthChange(listener: () => void) {
  const mediaQuery = matchMedia(WIDE_SCREEN_QUERY);
  mediaQuery.addEventListener("change", listener);
  return () => mediaQuery.removeEventListener("change", listener);
}

export const isWide = () => matchMedia(WIDE_SCREEN_QUERY).matches;
export const useIsWide = () => useSyncExternalStore(subscribeToWidthChange, isWide, () => false);

/**
 * Returns true on a phone, and on a larger device while its on-screen keyboard is open. Returns false on a laptop with
 * a touch screen.
 */
export function usesVirtualKeyboard(): boolean {
  return "keyboard" in document.documentElement.dataset || (matchMedia("(pointer: coarse)").matches && !isWide());
}

/**
 * Returns whether the key event is part of an IME composition. Safari ends the composition before the Enter event,
 * which only `keyCode` 229 identifies.
 */
export const isComposing = ({ nativeEvent }: KeyboardEvent) => nativeEvent.isComposing || nativeEvent.keyCode === 229;

export const isPlainEnter = (event: KeyboardEvent) => event.key === "Enter" && !event.shiftKey && !isComposing(event);

/**
 * Returns whether `event` sends the prompt. On a virtual keyboard, which has no Shift+Enter, Enter inserts a line break
 * unless Meta or Ctrl is pressed.
 */
export const isSendShortcut = (event: KeyboardEvent) =>
  isPlainEnter(event) && (!usesVirtualKeyboard() || event.metaKey || event.ctrlKey);

export const isApplePlatform = () => /Mac|iPhone|iPad/.test(navigator.userAgent);

const SHORT_VIEWPORT_HEIGHT_PX = 700;

function subscribeToHeightChange(listener: () => void) {
  visualViewport?.addEventListener("resize", listener);
  return () => visualViewport?.removeEventListener("resize", listener);
}

/**
 * Returns whether the visual viewport is under 700 px high: on a small phone, or on any phone with its keyboard open.
 */
export const useIsShort = () =>
  useSyncExternalStore(
    subscribeToHeightChange,
    () => (visualViewport?.height ?? innerHeight) < SHORT_VIEWPORT_HEIGHT_PX,
    () => false,
  );
