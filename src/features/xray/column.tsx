import type { ReactNode } from "react";
import { Meter } from "@/ui/indicators";
import { getLinkProps } from "@/client/routing/navigation";
import { Loading } from "../layout/loading";
import styles from "./xray.module.css";

export function Column({ name, heading = name, children }: { name: string; heading?: string; children: ReactNode }) {
  return (
    <nav aria-label={name} data-column={name} className={`scroll-y ${styles.column}`}>
      <h2 className="caption">{heading}</h2>
      {children}
    </nav>
  );
}

interface ColumnRowProps {
  to: string;
  isSelected: boolean;
  name: ReactNode;
  metric?: ReactNode;
  detail?: ReactNode;
  meterFraction?: number;
}

export function ColumnRow({ to, isSelected, name, metric, detail, meterFraction }: ColumnRowProps) {
  return (
    <a {...getLinkProps(to)} aria-current={isSelected || undefined} className={styles.row}>
      <span className="row">
        <bdi className="grow truncate">{name}</bdi>
        <span className="mono muted">{metric}</span>
      </span>
      {detail && <span className="mono small muted truncate">{detail}</span>}
      {meterFraction !== undefined && (
        <span className="row">
          <Meter fraction={meterFraction} />
        </span>
      )}
    </a>
  );
}

export const ColumnLoading = ({ errorMessage }: { errorMessage?: string }) => (
  <Loading error={errorMessage} className={styles.placeholder} />
);
