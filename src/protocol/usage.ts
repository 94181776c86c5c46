import { formatCount } from "./format";
import type { Spend } from "./money";

export const USAGE_RANGES = ["today", "7d", "30d", "all"] as const;
export type UsageRange = (typeof USAGE_RANGES)[number];

export interface UsageShare {
  id: string;
  name: string;
  requests: number;
  spend: Spend;
}

export interface UsageReport {
  range: UsageRange;
  timeZone: string;
  /** Number of requests, excluding those that upstream rejected at no cost. */
  requests: number;
  costUsd: number;
  estimatedUsd: number;
  unknownCount: number;
  /** Average cost of the requests whose cost is known, or null if there are none. */
  averageUsd: number | null;
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
  cachedTokens: number;
  /** Savings from cache reads minus the surcharge for cache writes, at catalog prices. */
  cacheSavingsUsd: number;
  step: "hour" | "day" | "month";
  periods: { start: number; spend: Spend }[];
  /** `byModel`, `byProvider` and `byConversation` are sorted by cost descending. */
  byModel: (UsageShare & { provider: string })[];
  byProvider: UsageShare[];
  byConversation: (UsageShare & { deleted: boolean })[];
}

/** Usage that OpenRouter reports for the API key, including use by other applications. Its periods are in UTC. */
export interface KeyUsage {
  limitUsd: number | null;
  remainingUsd: number | null;
  resets: string | null;
  todayUsd: number | null;
  monthUsd: number | null;
  totalUsd: number | null;
}

interface BudgetPeriod {
  spend: Spend;
  capUsd: number | null;
}

/**
 * `day` and `month` cover the chat budget. `agentsThisMonth` is the spend of agent tokens that have a separate budget.
 */
export type Budget = Record<"day" | "month", BudgetPeriod> & { agentsThisMonth: Spend };

/** The amount that the requests of one budget, in one `state`, may still cost beyond their estimates. */
export interface Reservation {
  /** "Chat", or the name of an agent token that has a separate budget. */
  budgetName: string;
  /**
   * "ended" is waiting for a reported cost or for `reconcileAt`. "unresolved" is past `reconcileAt`, and may still have
   * been billed.
   */
  state: "running" | "ended" | "unresolved";
  usd: number;
  requestCount: number;
  /** Time at which the last of the requests is reconciled with the API key's usage. Null while they are running. */
  reconcileAt: number | null;
}

/** Returns the phrase that completes "It is reserved for 2 requests …" by stating when the reservation is released. */
export function formatReleaseCondition({ state, reconcileAt }: Omit<Reservation, "budgetName">, now: number): string {
  if (state === "running") return "in progress, until the answer ends";
  if (state === "unresolved") return "without a bill, until OpenRouter reports the cost or the budget starts over";
  const minuteCount = Math.max(1, Math.ceil(((reconcileAt ?? now) - now) / 60_000));
  return `without a bill yet, for at most ${formatCount(minuteCount, "more minute")}`;
}

export interface UsageActivity {
  /** `bySource` and `byProject` cover the requested range, sorted by cost descending. */
  bySource: UsageShare[];
  byProject: UsageShare[];
  /** Spend per day, from the Monday 25 weeks before the current week through today. */
  days: { start: number; spend: Spend }[];
  lastHour: Spend;
  /** Average spend per day over the last 7 days. */
  dailyUsd: number;
  /** Projected total for the month if spending continues at `dailyUsd`. */
  monthEndUsd: number;
}

const BUDGET_WARNING_THRESHOLD = 0.8;

export const MAX_CAP_USD = 1_000_000;

/**
 * Returns the cap of `budget` with the highest spent fraction, if that is at least `BUDGET_WARNING_THRESHOLD` (80%).
 */
export function findNearlyExhaustedCap(budget: Budget) {
  const caps = (["day", "month"] as const).flatMap((period) => {
    const { spend, capUsd } = budget[period];
    return capUsd ? { period, capUsd, share: spend.usd / capUsd } : [];
  });
  return caps.sort((a, b) => b.share - a.share).find(({ share }) => share >= BUDGET_WARNING_THRESHOLD);
}
