import { formatSpend, formatUsd } from "@/protocol/format";
import { findNearlyExhaustedCap } from "@/protocol/usage";
import { ROUTES } from "@/protocol/routes";
import { Alert, Meter } from "@/ui/indicators";
import { getLinkProps } from "@/client/routing/navigation";
import type { ReactNode } from "react";
import { useWorkspace } from "@/client/stores/workspace-store";
import styles from "./usage.module.css";

const formatCap = (amountUsd: number) => formatUsd(amountUsd).replace(/\.0+$|(?<=\.\d\d)0$/, "");

export function BudgetNotice({ children }: { children?: ReactNode }) {
  const cap = findNearlyExhaustedCap(useWorkspace().budget);
  if (!cap) return null;
  const warning = (
    <>
      <b>{`${Math.min(100, Math.floor(cap.share * 100))}% of ${cap.period === "day" ? "today's" : "this month's"} budget is spent.`}</b>{" "}
      Sending pauses at <span className="mono cost">{formatCap(cap.capUsd)}</span>.
    </>
  );
  if (!children)
    return (
      <Alert
        actions={
          <a {...getLinkProps(ROUTES.settings.build())} className="raised button">
            Change
          </a>
        }
      >
        {warning}
      </Alert>
    );
  // "Change" is an inline link here, because two buttons do not fit beside the text on a phone.
  return (
    <Alert actions={children}>
      <a {...getLinkProps(ROUTES.settings.build())} className={styles.notice}>
        {warning} <u>Change</u>
      </a>
    </Alert>
  );
}

export function MonthlySpendMeter({ onNavigate }: { onNavigate?: () => void }) {
  const {
    month: { spend, capUsd },
    agentsThisMonth,
  } = useWorkspace().budget;
  return (
    <a {...getLinkProps(ROUTES.usage.build(), onNavigate)} className={`inset ${styles.monthlySpend}`}>
      <span className="row">
        <span className="caption grow">This month</span>
        <span className="mono cost">{formatSpend(spend) + (capUsd === null ? "" : ` / ${formatCap(capUsd)}`)}</span>
      </span>
      <Meter isCost fraction={capUsd ? spend.usd / capUsd : 0} />
      {agentsThisMonth.usd > 0 && (
        <span className="row" style={{ marginTop: 8 }}>
          <span className="caption grow">And agents</span>
          <span className="mono cost">{formatSpend(agentsThisMonth)}</span>
        </span>
      )}
    </a>
  );
}
