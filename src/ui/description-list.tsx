import type { ReactNode } from "react";
import styles from "./description-list.module.css";

/** Renders `items` as label and value pairs. Omits an item whose value is falsy, except 0. */
export function DescriptionList({ items }: { items: [label: string, value: ReactNode][] }) {
  const visibleItems = items.filter(([, value]) => value || value === 0);
  if (visibleItems.length === 0) return null;
  return (
    <dl className={`inset ${styles.descriptionList}`}>
      {visibleItems.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="mono">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
