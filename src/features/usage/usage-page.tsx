import { formatCount, formatSpend, formatTokens, formatUsd } from "@/protocol/format";
import type { UsageRange, UsageReport } from "@/protocol/usage";
import { SegmentedControl } from "@/ui/segmented-control";
import { Alert } from "@/ui/indicators";
import { DescriptionList } from "@/ui/description-list";
import { getLocalTimeZone } from "@/client/core/device";
import { Loading } from "../layout/loading";
import { DownloadLink } from "../sharing/download-link";
import { Page } from "../layout/page";
import { useWorkspace } from "@/client/stores/workspace-store";
import { BudgetNotice } from "./budget-indicators";
import { CostChart } from "./cost-chart";
import { ReservationList } from "./reservation-list";
import { UsageActivitySection } from "./usage-activity";
import { useUsageViewStore } from "@/client/stores/usage-view-store";
import { getUsageCsvUrl, getUsageReportQuery, keyUsageQuery } from "@/client/api/resources/usage";
import { useApiQuery } from "@/client/sync/query-hooks";
import { UsageBreakdown } from "./usage-breakdown";
import styles from "./usage.module.css";

const RANGE_OPTIONS = [
  ["today", "Today"],
  ["7d", "7 days"],
  ["30d", "30 days"],
  ["all", "All time"],
] as const;

const renderCost = (amountUsd: number | null, prefix = "") =>
  amountUsd !== null && <span className="cost">{prefix + formatUsd(amountUsd)}</span>;

function UsageTotals({ report }: { report: UsageReport }) {
  const { costUsd, estimatedUsd, unknownCount, requests } = report;
  const caveats = [
    estimatedUsd > 0 && `${formatUsd(estimatedUsd)} of it estimated`,
    unknownCount > 0 && `${formatCount(unknownCount, "request")} unknown`,
  ].filter(Boolean);
  const tiles = [
    ["Requests", requests.toLocaleString("en")],
    ["Tokens", formatTokens(report.totalTokens)],
    ["Average", renderCost(report.averageUsd, estimatedUsd > 0 ? "~" : "") || "—"],
  ] as const;
  return (
    <>
      <div className={`inset ${styles.panel}`}>
        <h2 className="caption">Total cost</h2>
        <div className={`row ${styles.headline}`}>
          <span className={`cost ${styles.totalCost}`}>
            {formatSpend({ usd: costUsd, estimatedUsd, unknownCount })}
          </span>
          <span className="mono muted">{caveats.join(" · ")}</span>
        </div>
        <CostChart key={report.range} {...report} />
      </div>
      <dl className={styles.tiles}>
        {tiles.map(([name, value]) => (
          <div key={name} className="inset">
            <dt className="caption">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {requests > 0 ? <UsageBreakdown report={report} /> : <p className="note">Nothing was asked in this period.</p>}
      <DescriptionList
        items={[
          ["Input tokens", report.inputTokens.toLocaleString("en")],
          ["Read from the cache", report.cachedTokens.toLocaleString("en")],
          ["Output tokens", report.outputTokens.toLocaleString("en")],
          // The savings can be negative, because cache writes cost extra and only later cache reads offset them.
          [
            report.cacheSavingsUsd < 0 ? "Extra paid for caching" : "Saved by caching",
            renderCost(Math.abs(report.cacheSavingsUsd), report.cacheSavingsUsd ? "~" : ""),
          ],
        ]}
      />
    </>
  );
}

function ApiKeyUsage() {
  const { data: keyUsage, errorMessage } = useApiQuery(keyUsageQuery);
  return (
    <>
      <h2 className="caption">The key, by OpenRouter’s count</h2>
      {!keyUsage && <Loading error={errorMessage} />}
      {keyUsage && (
        <DescriptionList
          items={[
            [keyUsage.resets ? `Limit, ${keyUsage.resets}` : "Limit", renderCost(keyUsage.limitUsd) || "none"],
            ["Remaining", renderCost(keyUsage.remainingUsd)],
            ["Today, UTC", renderCost(keyUsage.todayUsd)],
            ["This month, UTC", renderCost(keyUsage.monthUsd)],
            ["All time", renderCost(keyUsage.totalUsd)],
          ]}
        />
      )}
    </>
  );
}

export default function UsagePage() {
  const { range } = useUsageViewStore();
  const { keyMissing } = useWorkspace();
  const period = { range, timeZone: getLocalTimeZone() };
  const { data: report, errorMessage, isFetching } = useApiQuery(getUsageReportQuery(period));
  return (
    <Page title="Usage">
      <SegmentedControl
        label="Period"
        options={RANGE_OPTIONS}
        value={range}
        onChange={(range: UsageRange) => useUsageViewStore.setState({ range })}
      />
      <BudgetNotice />
      <ReservationList />
      {errorMessage && <Alert isLive>{errorMessage}</Alert>}
      {report && (report.range === range || !isFetching) ? (
        <UsageTotals report={report} />
      ) : (
        !errorMessage && <Loading />
      )}
      {report && <UsageActivitySection report={report} />}
      {report && !keyMissing && <ApiKeyUsage />}
      {report && (
        <DownloadLink href={getUsageCsvUrl(period)} className="raised button">
          Export as CSV
        </DownloadLink>
      )}
    </Page>
  );
}
