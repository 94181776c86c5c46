import type { ReactNode } from "react";
import { Icon } from "./icon";
import styles from "./section.module.css";

export function Section({ title, note, children }: { title: string; note?: string; children: ReactNode }) {
  return (
    <section aria-label={title} className={`stack ${styles.section}`}>
      <h2 className="caption">{title}</h2>
      {children}
      {note && <p className="note muted">{note}</p>}
    </section>
  );
}

/**
 * Renders a control with the visible label `name`. The label is `aria-hidden`, so the control needs its own accessible
 * name.
 */
export function LabeledRow({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div className={`row ${styles.labeledRow}`}>
      <span aria-hidden>{name}</span>
      {children}
    </div>
  );
}

export function ListItem({ children }: { children: ReactNode }) {
  return <div className={`inset row ${styles.listItem}`}>{children}</div>;
}

/** Renders a list item as a button that opens the item's editor. */
export function EditableItem({ name, detail, onClick }: { name: string; detail?: string; onClick: () => void }) {
  return (
    <button type="button" className={`inset row ${styles.listItem}`} onClick={onClick}>
      <span className="grow">
        <div className="truncate">
          <bdi>{name}</bdi>
        </div>
        {detail && <div className="mono small muted truncate">{detail}</div>}
      </span>
      <span className="icon-button">
        <Icon name="edit" />
      </span>
    </button>
  );
}
