import { createContext, use, useEffect, useEffectEvent } from "react";

/** Provides the router's function that registers an open overlay and returns the function that unregisters it. */
export const OverlayRegistryContext = createContext<((close: () => void, isDismissible: boolean) => () => void) | null>(
  null,
);

/**
 * Calls `onClose` on Back navigation while `open` is true. If `dismissible` is false, every Back navigation is ignored.
 */
export function useCloseOnBack(isOpen: boolean, onClose: () => void, isDismissible = true): void {
  const registerOverlay = use(OverlayRegistryContext);
  const closeOverlay = useEffectEvent(onClose);
  useEffect(
    () => (isOpen ? registerOverlay?.(() => closeOverlay(), isDismissible) : undefined),
    [isOpen, isDismissible, registerOverlay],
  );
}
