import { asc, eq, getTableColumns, isNotNull, isNull, sql } from "drizzle-orm";
import type { Cost, Spend, TokenCounts } from "@/protocol/money";
import { DAY_MS } from "@/protocol/time";
import type { Database } from "../db/database";
import { buildInCondition } from "../db/in-condition";
import { prepareInsert } from "../db/prepare-insert";
import type { TimeRange } from "./calendar";
import { ReservationStore } from "./reservation-store";
import { generationUsage as usage, type LedgerEntry } from "./tables";

export type LedgerChanges = Partial<Omit<LedgerEntry, "id">>;

type RequiredEntryFields = Pick<LedgerEntry, "generationId" | "conversationId" | "modelId" | "modelName" | "provider">;

export const ZERO_SPEND: Spend = { usd: 0, estimatedUsd: 0, unknownCount: 0 };

export interface SpendRow {
  usd: number;
  estimated_usd: number;
  unknown_count: number;
}

/** SQL select list that aggregates ledger entries into a `SpendRow`. */
export const SPEND_COLUMNS = `total(coalesce(reported_cost_usd, estimated_cost_usd)) usd,
  total(estimated_cost_usd) filter (where reported_cost_usd is null) estimated_usd,
  count(*) filter (where reported_cost_usd is null and estimated_cost_usd is null and ended_at is not null) unknown_count`;

export const toSpend = (row: SpendRow | undefined): Spend =>
  row ? { usd: row.usd, estimatedUsd: row.estimated_usd, unknownCount: row.unknown_count } : ZERO_SPEND;

export function getEntryCost(entry: LedgerEntry | undefined): Cost {
  if (entry?.reportedCostUsd != null) return { confidence: "reported", usd: entry.reportedCostUsd };
  if (entry?.estimatedCostUsd != null) return { confidence: "estimated", usd: entry.estimatedCostUsd };
  return { confidence: "unknown" };
}

export function getEntryTokens(entry: LedgerEntry | undefined): TokenCounts {
  return {
    promptTokens: entry?.promptTokens ?? undefined,
    completionTokens: entry?.completionTokens ?? undefined,
    reasoningTokens: entry?.reasoningTokens ?? undefined,
    cachedTokens: entry?.cachedTokens ?? undefined,
    cacheWriteTokens: entry?.cacheWriteTokens ?? undefined,
    totalTokens: entry?.totalTokens ?? undefined,
    webSearches: entry?.webSearches ?? undefined,
  };
}

export const toTokenColumns = (tokens: TokenCounts): LedgerChanges => ({
  promptTokens: tokens.promptTokens,
  completionTokens: tokens.completionTokens,
  reasoningTokens: tokens.reasoningTokens,
  cachedTokens: tokens.cachedTokens,
  cacheWriteTokens: tokens.cacheWriteTokens,
  totalTokens: tokens.totalTokens,
  webSearches: tokens.webSearches,
});

export class Ledger {
  readonly reservations: ReservationStore;
  private readonly rangeSpendQuery;
  private readonly conversationSpendQuery;
  private readonly chatSpendQuery;
  private readonly tokenSpendQuery;
  private readonly agentSpendQuery;
  private readonly insertRow;

  constructor(private readonly db: Database) {
    const buildSpendSql = (condition: string) =>
      `select ${SPEND_COLUMNS} from generation_usage where refused = 0 and ${condition}`;
    const rangeCondition = "created_at >= ? and created_at < ?";
    this.rangeSpendQuery = db.$client.prepare<[number, number], SpendRow>(buildSpendSql(rangeCondition));
    this.conversationSpendQuery = db.$client.prepare<[string], SpendRow>(buildSpendSql("conversation_id = ?"));
    this.chatSpendQuery = db.$client.prepare<[number, number], SpendRow>(
      buildSpendSql(`${rangeCondition} and budget is null`),
    );
    this.tokenSpendQuery = db.$client.prepare<[number, number, string], SpendRow>(
      buildSpendSql(`${rangeCondition} and budget = ?`),
    );
    this.agentSpendQuery = db.$client.prepare<[number, number], SpendRow>(
      buildSpendSql(`${rangeCondition} and budget is not null`),
    );
    this.reservations = new ReservationStore(db);
    const { id: _, ...columns } = getTableColumns(usage);
    this.insertRow = prepareInsert<LedgerChanges>(db, usage, columns);
  }

  findFirstEntryTime(): number | undefined {
    return this.db.select().from(usage).where(eq(usage.notBilled, false)).orderBy(usage.createdAt).limit(1).get()
      ?.createdAt;
  }

  /**
   * Returns upstream's prompt token count divided by the local estimate, for the latest entry of `modelId` with an
   * estimate of at least `minTokens`. Entries with equal counts are skipped, because they hold only the estimate.
   */
  findLatestTokenRatio(modelId: string, minTokens: number): number | undefined {
    return this.db.$client
      .prepare<[string, number], number>(
        `select 1.0 * prompt_tokens / estimated_prompt_tokens from generation_usage indexed by usage_calibration_samples
        where model_id = ? and estimated_prompt_tokens is not null and estimated_prompt_tokens >= ? and prompt_tokens > 0
          and reported_cost_usd is not null and prompt_tokens != estimated_prompt_tokens order by id desc limit 1`,
      )
      .pluck()
      .get(modelId, minTokens);
  }

  /**
   * Returns the sum of the reported costs of requests that started at or after `createdFrom` and ended by `endedBy`.
   */
  sumReportedCosts(createdFrom: number, endedBy: number): number {
    const query = this.db.$client.prepare<[number, number], number>(
      "select total(reported_cost_usd) from generation_usage where refused = 0 and created_at >= ? and ended_at <= ?",
    );
    return query.pluck().get(createdFrom, endedBy) ?? 0;
  }

  /** Returns true if a request that may have a cost is running or ended after `time`. */
  hasRequestsActiveAfter(time: number): boolean {
    const query = this.db.$client.prepare<[{ time: number; now: number }]>(
      `select 1 from generation_usage where refused = 0 and created_at between @time - ${DAY_MS} and @now
        and (ended_at is null or ended_at > @time) and reported_cost_usd is not 0 limit 1`,
    );
    return query.get({ time, now: Date.now() }) !== undefined;
  }

  /** Inserts `entry` and returns its id. Reserves `entry.worstCaseUsd` until a cost is reported. */
  open(entry: RequiredEntryFields & LedgerChanges): number {
    return this.db.transaction(() => {
      const id = this.insertRow({
        createdAt: Date.now(),
        purpose: "answer",
        notBilled: false,
        lookupCount: 0,
        ...entry,
      });
      if (entry.worstCaseUsd) this.updateReservation(id, entry);
      return id;
    });
  }

  /** Inserts a closed $0 entry for a generation that ended before it sent a request. */
  recordUnsentRequest(entry: RequiredEntryFields): void {
    this.open({ ...entry, notBilled: true, reportedCostUsd: 0, endedAt: Date.now() });
  }

  update(id: number, changes: LedgerChanges): void {
    this.db.transaction(() => {
      this.db.update(usage).set(changes).where(eq(usage.id, id)).run();
      this.updateReservation(id, changes);
    });
  }

  private updateReservation(id: number, { reportedCostUsd, worstCaseUsd }: LedgerChanges): void {
    if (reportedCostUsd != null) this.reservations.delete(id);
    else if (worstCaseUsd != null) this.reservations.setLimit(id, worstCaseUsd);
  }

  /**
   * Ends the entries that a crash left open; call it at startup. They keep their last estimate, and those with an
   * `upstreamId` are scheduled for cost reconciliation.
   */
  closeOrphanedEntries(): void {
    const now = Date.now();
    this.db
      .update(usage)
      .set({ endedAt: now, nextLookupAt: sql`iif(upstream_id is null or reported_cost_usd is not null, null, ${now})` })
      .where(isNull(usage.endedAt))
      .run();
  }

  findNextEntryToReconcile(): LedgerEntry | undefined {
    return this.db
      .select()
      .from(usage)
      .where(isNotNull(usage.nextLookupAt))
      .orderBy(asc(usage.nextLookupAt))
      .limit(1)
      .get();
  }

  /** Returns the latest entry of each of `generationIds`. Earlier entries are rejected attempts, which cost nothing. */
  findLatestEntries(generationIds: string[]): Map<string, LedgerEntry> {
    const entries = this.db
      .select()
      .from(usage)
      .where(buildInCondition(usage.generationId, generationIds))
      .orderBy(usage.id)
      .all();
    return new Map(entries.map((entry) => [entry.generationId, entry]));
  }

  getSpendBetween(start: number, end: number): Spend {
    return toSpend(this.rangeSpendQuery.get(start, end));
  }

  /**
   * Returns the spend of a budget from `start` to `end`. `budgetId` is the id of an agent token with a cap, or null for
   * the chat budget.
   */
  getBudgetSpend(budgetId: string | null, { start, end }: TimeRange): Spend {
    return toSpend(budgetId ? this.tokenSpendQuery.get(start, end, budgetId) : this.chatSpendQuery.get(start, end));
  }

  getTokenBudgetsSpend({ start, end }: TimeRange): Spend {
    return toSpend(this.agentSpendQuery.get(start, end));
  }

  countRequests(conversationId: string): number {
    const query = this.db.$client.prepare<[string], number>(
      "select count(*) from generation_usage where refused = 0 and conversation_id = ?",
    );
    return query.pluck().get(conversationId) ?? 0;
  }

  getConversationSpend(conversationId: string): Spend {
    return toSpend(this.conversationSpendQuery.get(conversationId));
  }
}
