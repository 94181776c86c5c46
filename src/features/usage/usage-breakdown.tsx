import { formatCount, formatSpend } from "@/protocol/format";
import type { UsageReport, UsageShare } from "@/protocol/usage";
import { ROUTES } from "@/protocol/routes";
import { SegmentedControl } from "@/ui/segmented-control";
import { ProviderMonogram, Meter } from "@/ui/indicators";
import { getLinkProps } from "@/client/routing/navigation";
import { useUsageViewStore, type Breakdown } from "@/client/stores/usage-view-store";
import styles from "./usage.module.css";

const BREAKDOWN_OPTIONS = [
  ["model", "Model"],
  ["provider", "Provider"],
  ["conversation", "Conversation"],
  ["used", "Most used"],
] as const;

type BreakdownRow = UsageShare & { providerName?: string; path?: string };

function buildBreakdownRows(report: UsageReport, view: Breakdown): BreakdownRow[] {
  const models = report.byModel.map((model) => ({ ...model, name: model.id, providerName: model.provider }));
  if (view === "provider") return report.byProvider.map((provider) => ({ ...provider, providerName: provider.name }));
  if (view === "conversation")
    return report.byConversation.map((conversation) => ({
      ...conversation,
      path: conversation.deleted ? undefined : ROUTES.conversation.build(conversation.id),
    }));
  return view === "used" ? models.sort((a, b) => b.requests - a.requests) : models;
}

export function BreakdownList({
  rows,
  report,
  showsRequestCount = false,
}: {
  rows: BreakdownRow[];
  report: UsageReport;
  showsRequestCount?: boolean;
}) {
  return (
    <ul className={styles.breakdownList}>
      {rows.map(({ id, name, providerName, path, requests, spend }) => {
        const RowElement = path ? "a" : "div";
        return (
          <li key={id}>
            <RowElement {...(path && getLinkProps(path))} className={`row ${styles.breakdownRow}`}>
              {providerName && <ProviderMonogram name={providerName} />}
              <span className="grow">
                <span className={`row mono ${styles.rowLabel}`}>
                  <bdi className="grow truncate">{name}</bdi>
                  {showsRequestCount ? (
                    formatCount(requests, "request")
                  ) : (
                    <span className="cost">{formatSpend(spend)}</span>
                  )}
                </span>
                <Meter
                  isCost={!showsRequestCount}
                  fraction={showsRequestCount ? requests / report.requests : spend.usd / (report.costUsd || 1)}
                />
              </span>
            </RowElement>
          </li>
        );
      })}
    </ul>
  );
}

export function UsageBreakdown({ report }: { report: UsageReport }) {
  const { view } = useUsageViewStore();
  return (
    <>
      <SegmentedControl
        label="Break down by"
        options={BREAKDOWN_OPTIONS}
        value={view}
        onChange={(view: Breakdown) => useUsageViewStore.setState({ view })}
      />
      <BreakdownList rows={buildBreakdownRows(report, view)} report={report} showsRequestCount={view === "used"} />
    </>
  );
}
