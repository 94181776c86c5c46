import { TZDate } from "@date-fns/tz";
import { DAY_MS, HOUR_MS } from "@/protocol/time";
import type { UsageActivity, UsageRange } from "@/protocol/usage";
import type { Database } from "../db/database";
import { getStartOfDay, getStartOfMonth } from "./calendar";
import { toSpend, type Ledger } from "./ledger";
import { getTimeRange, buildGroupedUsageSql, groupUsageByName, type UsageGroup } from "./aggregation";

const HEATMAP_WEEKS = 25;

/**
 * Builds SQL that reads `column` from any ledger entry of an agent thread where it is not null. It is null for a
 * replay, and for a request without a working directory.
 */
const buildAgentColumnSql = (column: string) =>
  `iif(c.id is null, (select ${column} from generation_usage where refused = 0 and conversation_id = t.id and ${column} is not null limit 1), null)`;

/** Computes the spend by source, project and day, the daily rate, and the month-end projection. */
export function computeUsageActivity(
  { db, ledger }: { db: Database; ledger: Ledger },
  range: UsageRange,
  timeZone: string,
  now = Date.now(),
): UsageActivity {
  const conversationGroupsSql = buildGroupedUsageSql(
    "conversation_id",
    "usage_by_conversation",
    getTimeRange(range, timeZone, now),
  );
  const rows = db.$client
    .prepare<[], UsageGroup & { project: string }>(
      `select coalesce(${buildAgentColumnSql("source")}, 'Chat') id, coalesce(${buildAgentColumnSql("project")}, p.name, 'No project') project,
        total(requests) requests, total(usd) usd, total(estimated_usd) estimated_usd, total(unknown_count) unknown_count
      from (${conversationGroupsSql}) t
        left join conversations c on c.id = t.id left join projects p on p.id = c.project_id group by 1, 2`,
    )
    .all();

  const daysSinceMonday = (new TZDate(now, timeZone).getDay() + 6) % 7;
  const dayStartTimes = Array.from({ length: 7 * HEATMAP_WEEKS + daysSinceMonday + 1 }, (_, index) =>
    getStartOfDay(now, timeZone, index - 7 * HEATMAP_WEEKS - daysSinceMonday),
  );
  const endOfToday = getStartOfDay(now, timeZone, 1);
  const getSpendSince = (startTimestamp: number) => ledger.getSpendBetween(startTimestamp, endOfToday);
  // If the first ledger entry is less than 7 days old, the daily rate is averaged over its age (at least 1 day).
  const measuredDayCount = Math.min(7, Math.max(1, (now - (ledger.findFirstEntryTime() ?? now)) / DAY_MS));
  const dailyUsd = getSpendSince(now - 7 * DAY_MS).usd / measuredDayCount;
  return {
    bySource: groupUsageByName(rows.map((row) => ({ name: row.id, requests: row.requests, spend: toSpend(row) }))),
    byProject: groupUsageByName(
      rows.map((row) => ({ name: row.project, requests: row.requests, spend: toSpend(row) })),
    ),
    days: dayStartTimes.map((start, index) => ({
      start,
      spend: ledger.getSpendBetween(start, dayStartTimes[index + 1] ?? endOfToday),
    })),
    lastHour: getSpendSince(now - HOUR_MS),
    dailyUsd,
    monthEndUsd:
      getSpendSince(getStartOfMonth(now, timeZone)).usd +
      (dailyUsd * (getStartOfMonth(now, timeZone, 1) - now)) / DAY_MS,
  };
}
