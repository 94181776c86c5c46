import type { ComponentProps, ReactNode } from "react";
import { Icon } from "./icon";
import styles from "./search-field.module.css";

/** Renders a search input. `statusText`, such as the result count, is shown at its end. */
export function SearchField({
  label,
  statusText,
  ...props
}: ComponentProps<"input"> & { label: string; statusText?: ReactNode }) {
  return (
    <label className={`inset row grow ${styles.container}`}>
      <Icon name="search" />
      <input
        aria-label={label}
        placeholder={label}
        className="field grow"
        autoComplete="off"
        autoCapitalize="off"
        autoCorrect="off"
        spellCheck={false}
        enterKeyHint="search"
        {...props}
      />
      <span className="mono" aria-live="polite">
        {statusText}
      </span>
    </label>
  );
}
