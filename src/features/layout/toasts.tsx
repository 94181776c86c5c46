import type { CSSProperties } from "react";
import { create } from "zustand";
import styles from "./toasts.module.css";
import { hideToast, useToasts } from "@/client/core/toast-store";

// Vertical space reserved for the "Jump to latest" button.
const JUMP_BUTTON_CLEARANCE_PX = 52;

const useToastOffset = create<{ offsetStyle?: CSSProperties }>(() => ({}));

/**
 * Positions toasts above `footer` and centers them on it. Use it as the ref callback of the element at the bottom of a
 * page.
 */
export function keepToastsAbove(footer: HTMLElement | null) {
  if (!footer) return undefined;
  const observer = new ResizeObserver(() =>
    useToastOffset.setState({
      offsetStyle: {
        left: footer.getBoundingClientRect().left,
        marginBottom: footer.offsetHeight + JUMP_BUTTON_CLEARANCE_PX,
      },
    }),
  );
  observer.observe(footer);
  return () => {
    observer.disconnect();
    useToastOffset.setState({ offsetStyle: undefined });
  };
}

export function Toasts() {
  const { toasts } = useToasts();
  const { offsetStyle } = useToastOffset();
  return (
    <div role="status" aria-live="polite" className={styles.container} style={offsetStyle}>
      {toasts.map(({ id, message, action }) => (
        <div key={id} className={`raised row ${styles.toast}`}>
          <span className="grow" onClick={() => hideToast(id)}>
            {message}
          </span>
          {action && (
            <button
              type="button"
              className="button accent"
              onClick={() => {
                hideToast(id);
                action.run();
              }}
            >
              {action.label}
            </button>
          )}
        </div>
      ))}
    </div>
  );
}
