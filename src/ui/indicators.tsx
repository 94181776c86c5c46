import type { ComponentProps, ReactNode } from "react";
import styles from "./indicators.module.css";

function getMonogram(name: string): string {
  const uppercaseLetters = name.match(/\p{Lu}/gu) ?? [];
  const [firstLetter = "·", secondLetter = ""] =
    uppercaseLetters.length > 1 ? uppercaseLetters : (name.match(/[\p{L}\p{N}]/gu) ?? []);
  return firstLetter.toUpperCase() + secondLetter;
}

/** Renders two letters of the provider `name`, so that a new provider needs no image asset. */
export function ProviderMonogram({ name, large = false }: { name: string; large?: boolean }) {
  return (
    <span aria-hidden data-monogram={getMonogram(name)} className={`${styles.monogram} ${large ? styles.large : ""}`} />
  );
}

/**
 * Renders `fraction` (0 to 1) as a bar. It is `aria-hidden`, because the value is always shown beside it. Any positive
 * value fills at least the first tick.
 */
export function Meter({ fraction, isCost = false }: { fraction: number; isCost?: boolean }) {
  const fillFraction = fraction > 0 ? Math.min(1, Math.max(0.015, fraction)) : 0;
  return (
    <span aria-hidden className={styles.meter} style={{ color: isCost ? "var(--cost)" : "var(--text-secondary)" }}>
      <span style={{ transform: `scaleX(${fillFraction})` }} />
    </span>
  );
}

/** Renders a panel with a hatched edge, for content that needs the user's attention. */
export function AlertPanel({ className = "", ...attributes }: ComponentProps<"div">) {
  return <div className={`row ${styles.alert} ${className}`} {...attributes} />;
}

/**
 * Renders an `AlertPanel` with one paragraph. Set `isLive` for an error that just occurred, so that screen readers
 * announce it.
 */
export function Alert({
  children,
  actions,
  isLive = false,
}: {
  children: ReactNode;
  actions?: ReactNode;
  isLive?: boolean;
}) {
  return (
    <AlertPanel>
      <p role={isLive ? "alert" : undefined}>{children}</p>
      {actions}
    </AlertPanel>
  );
}
