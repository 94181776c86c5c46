import { Drawer } from "@base-ui/react/drawer";
import { useEffect, useRef, useState, type ReactNode, type RefObject } from "react";
import { usesVirtualKeyboard } from "./device";
import { IconButton } from "./buttons";
import { useCloseOnBack } from "./use-close-on-back";
import styles from "./sheet.module.css";

interface SheetProps {
  title: string;
  open: boolean;
  onClose: () => void;
  /**
   * "panel" has a title bar and fits its content; "full" gives its full height to `children`; "side" is the side
   * drawer.
   */
  variant?: "panel" | "full" | "side";
  /** Element to focus on opening. Not focused if that would open a virtual keyboard, unless `opensKeyboard` is set. */
  initialFocusRef?: RefObject<HTMLElement | null>;
  /**
   * Focuses `initialFocusRef` even if that opens the virtual keyboard. For a sheet whose only purpose is text input.
   */
  opensKeyboard?: boolean;
  /** Keeps the content mounted while closed, so that the sheet opens without delay. Reset the content in `onClosed`. */
  keepMounted?: boolean;
  onClosed?: () => void;
  /** Uses the maximum dialog width on a wide screen, for previews. */
  isExtraWide?: boolean;
  /** Set to false for content that cannot be shown again. Only the sheet's own buttons then close it. */
  dismissible?: boolean;
  className?: string;
  children: ReactNode;
}

/** Renders a bottom sheet on a phone and a dialog on a wide screen. A swipe, Escape and Back navigation close it. */
export function Sheet({
  title,
  open,
  onClose,
  variant = "panel",
  initialFocusRef,
  opensKeyboard = false,
  keepMounted,
  onClosed,
  isExtraWide = false,
  dismissible = true,
  className = "",
  children,
}: SheetProps) {
  const popupRef = useRef<HTMLDivElement>(null);
  // A lazily loaded sheet mounts with `open` already true. Render it closed first, so that the opening animation runs.
  const [hasMounted, setHasMounted] = useState(false);
  // eslint-disable-next-line react-hooks/set-state-in-effect -- the second render is intentional
  useEffect(() => setHasMounted(true), []);
  useCloseOnBack(open, onClose, dismissible);

  return (
    <Drawer.Root
      open={open && hasMounted}
      onOpenChange={(isOpen, event) => {
        if (isOpen) return;
        if (dismissible) onClose();
        else event.cancel();
      }}
      onOpenChangeComplete={(isOpen) => isOpen || onClosed?.()}
      swipeDirection={variant === "side" ? "left" : "down"}
    >
      <Drawer.Portal keepMounted={keepMounted}>
        <Drawer.Backdrop className={styles.backdrop} />
        <Drawer.Viewport className={`visual-viewport ${styles.viewport} ${variant === "side" ? styles.side : ""}`}>
          <Drawer.Popup
            ref={popupRef}
            aria-label={title}
            data-variant={variant}
            data-extra-wide={isExtraWide || undefined}
            className={`${styles.popup} ${variant === "full" ? styles.full : ""} ${className}`}
            initialFocus={() =>
              ((opensKeyboard || !usesVirtualKeyboard()) && initialFocusRef?.current) || popupRef.current
            }
          >
            {variant !== "side" && <div className={styles.dragHandle} />}
            <Drawer.Content className={styles.content}>
              {variant === "panel" ? (
                <>
                  <div className={`row ${styles.header}`}>
                    <h2 className="heading grow truncate">{title}</h2>
                    <IconButton icon="close" label="Close" onClick={onClose} />
                  </div>
                  <div className={`stack scroll-y ${styles.body}`}>{children}</div>
                </>
              ) : (
                children
              )}
            </Drawer.Content>
          </Drawer.Popup>
        </Drawer.Viewport>
      </Drawer.Portal>
    </Drawer.Root>
  );
}
