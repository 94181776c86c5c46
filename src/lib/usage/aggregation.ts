import type { Spend } from "@/protocol/money";
import type { UsageRange, UsageShare } from "@/protocol/usage";
import { getStartOfDay, type TimeRange } from "./calendar";
import { SPEND_COLUMNS, type SpendRow } from "./ledger";

const DAY_COUNT_BY_RANGE = { today: 1, "7d": 7, "30d": 30 };

export type UsageGroup = SpendRow & { id: string; requests: number };

export const sumBy = <Item>(items: Item[], getValue: (item: Item) => number) =>
  items.reduce((total, item) => total + getValue(item), 0);
export const compareByCostDescending = (a: UsageShare, b: UsageShare) =>
  b.spend.usd - a.spend.usd || b.requests - a.requests;

export function addSpend(a: Spend, b: Spend): Spend {
  return {
    usd: a.usd + b.usd,
    estimatedUsd: a.estimatedUsd + b.estimatedUsd,
    unknownCount: a.unknownCount + b.unknownCount,
  };
}

/** Sums the `shares` that have the same `name`, and sorts the results by cost descending. */
export function groupUsageByName(shares: Omit<UsageShare, "id">[]): UsageShare[] {
  return [...new Set(shares.map(({ name }) => name))]
    .map((name) => {
      const matchingShares = shares.filter((share) => share.name === name);
      return {
        id: name,
        name,
        requests: sumBy(matchingShares, (share) => share.requests),
        spend: matchingShares.map(({ spend }) => spend).reduce(addSpend),
      };
    })
    .sort(compareByCostDescending);
}

/**
 * Converts `range` to timestamps. Every range except "all" ends at the end of today, so that future-dated entries are
 * excluded.
 */
export function getTimeRange(range: UsageRange, timeZone: string, now = Date.now()): TimeRange {
  if (range === "all") return { start: 0, end: Number.MAX_SAFE_INTEGER };
  return { start: getStartOfDay(now, timeZone, 1 - DAY_COUNT_BY_RANGE[range]), end: getStartOfDay(now, timeZone, 1) };
}

/**
 * Builds SQL that aggregates the ledger by `column`. If `start` is 0, it scans `indexName`, which is already in group
 * order; otherwise it reads only the range, through `usage_by_time`.
 */
export function buildGroupedUsageSql(
  column: string,
  indexName: string,
  { start, end }: TimeRange,
  extraColumns = "",
  trailingClauses = "",
): string {
  const filterClause = start
    ? `indexed by usage_by_time where refused = 0 and created_at >= ${start} and created_at < ${end}`
    : `indexed by ${indexName} where refused = 0`;
  return `select ${column} id, count(*) requests, ${extraColumns} ${SPEND_COLUMNS} from generation_usage ${filterClause} group by ${column} ${trailingClauses}`;
}
