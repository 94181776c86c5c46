import { useState } from "react";
import { formatSpend, formatUsd } from "@/protocol/format";
import type { UsageActivity, UsageReport } from "@/protocol/usage";
import { DescriptionList } from "@/ui/description-list";
import { formatDay } from "@/ui/date-format";
import { Loading } from "../layout/loading";
import { getUsageActivityQuery } from "@/client/api/resources/usage";
import { useApiQuery } from "@/client/sync/query-hooks";
import { BreakdownList } from "./usage-breakdown";
import styles from "./usage.module.css";

function Heatmap({ days }: Pick<UsageActivity, "days">) {
  const [hoveredIndex, setHoveredIndex] = useState<number>();
  const maxCostUsd = Math.max(...days.map(({ spend }) => spend.usd));
  const formatDayCost = (day: (typeof days)[number] | undefined) =>
    day && `${formatDay(day.start)}: ${formatSpend(day.spend)}`;
  return (
    <div className={`inset ${styles.panel}`}>
      <h2 className="caption">Each day</h2>
      <div
        role="img"
        aria-label={`Cost by day. The dearest was ${formatDayCost(days.find(({ spend }) => spend.usd === maxCostUsd))}.`}
        className={styles.heatmap}
      >
        {days.map(({ start, spend }, index) => (
          // The color uses a square-root scale, so that one expensive day does not make the other days
          // indistinguishable.
          <span
            key={start}
            data-hovered={index === hoveredIndex || undefined}
            onPointerEnter={() => setHoveredIndex(index)}
            style={
              spend.usd > 0
                ? {
                    background: `color-mix(in srgb, var(--cost) ${Math.round(25 + 75 * Math.sqrt(spend.usd / maxCostUsd))}%, var(--surface-inset))`,
                  }
                : undefined
            }
          />
        ))}
      </div>
      <div aria-hidden className={`row mono small muted ${styles.axis}`}>
        <span>{formatDay(days[0]?.start ?? 0)}</span>
        <span className="cost">{formatDayCost(days[hoveredIndex ?? days.length - 1])}</span>
      </div>
    </div>
  );
}

/**
 * Renders the cost by source, project and day, and the burn rate. Omits a breakdown whose only row is "Chat" or "No
 * project".
 */
export function UsageActivitySection({ report }: { report: UsageReport }) {
  const { data: activity, errorMessage } = useApiQuery(getUsageActivityQuery(report));
  if (!activity) return <Loading error={errorMessage} />;
  const { bySource, byProject, days, lastHour, dailyUsd, monthEndUsd } = activity;
  const renderCost = (text: string) => <span className="cost">{text}</span>;
  return (
    <>
      {bySource.some(({ name }) => name !== "Chat") && (
        <>
          <h2 className="caption">By source</h2>
          <BreakdownList rows={bySource} report={report} />
        </>
      )}
      {byProject.some(({ name }) => name !== "No project") && (
        <>
          <h2 className="caption">By project</h2>
          <BreakdownList rows={byProject} report={report} />
        </>
      )}
      <Heatmap days={days} />
      <h2 className="caption">Burn rate</h2>
      <DescriptionList
        items={[
          ["The last hour", renderCost(formatSpend(lastHour))],
          ["Daily average, last 7 days", renderCost(`~${formatUsd(dailyUsd)}`)],
          ["This month, at that rate", renderCost(`~${formatUsd(monthEndUsd)}`)],
        ]}
      />
    </>
  );
}
