import type { ReactNode } from "react";
import { ProviderMonogram } from "@/ui/indicators";
import styles from "./model-card.module.css";

/** Renders a model as a card with a chamfered corner. `children` are shown below `id`. */
export function ModelCard({
  providerName,
  id,
  className = "",
  children,
}: {
  providerName: string;
  id: string;
  className?: string;
  children: ReactNode;
}) {
  return (
    <span className={`row ${styles.modelCard} ${className}`}>
      <ProviderMonogram name={providerName} large />
      <span className="grow">
        <span className={`mono truncate ${styles.id}`}>{id}</span>
        <span className="row mono small">{children}</span>
      </span>
    </span>
  );
}
