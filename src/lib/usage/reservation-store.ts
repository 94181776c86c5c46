import type { Reservation } from "@/protocol/usage";
import type { Database } from "../db/database";
import type { TimeRange } from "./calendar";

/** Time after the end of a request within which the key's usage is assumed to include its cost. */
export const BILLING_DELAY_MS = 3 * 60_000;
/**
 * Interval between reconciliation runs (20 s), and so the maximum time from the end of `BILLING_DELAY_MS` to the
 * release of a reservation.
 */
export const RECONCILIATION_INTERVAL_MS = 20_000;

/** An ended request whose cost is not reported, and whose reservation reconciliation may still revise. */
export interface UnbilledRequest {
  id: number;
  generationId: string;
  conversationId: string;
  budget: string | null;
  upstreamId: string | null;
  createdAt: number;
  endedAt: number;
  /** Time of the next cost lookup, or null if none is scheduled. */
  nextLookupAt: number | null;
  worstCaseUsd: number;
  estimatedCostUsd: number | null;
  limitUsd: number;
}

interface SummaryRow {
  state: Reservation["state"];
  usd: number;
  request_count: number;
  reconcile_at: number | null;
}

const toReservation = (row: SummaryRow): Omit<Reservation, "budgetName"> => ({
  state: row.state,
  usd: row.usd,
  requestCount: row.request_count,
  reconcileAt: row.reconcile_at,
});

// The cross join forces SQLite to scan the small `reservations` table first, instead of the ledger's time index.
const JOINED_TABLES = "reservations r cross join generation_usage u on u.id = r.usage_id";
const RESERVED_USD = "r.limit_usd - coalesce(u.estimated_cost_usd, 0)";

/**
 * Stores the amounts that requests without a reported cost may still add to the spend. A reservation has no time-based
 * expiry.
 */
export class ReservationStore {
  private readonly upsertStatement;
  private readonly deleteStatement;
  private readonly summaryQuery;
  private readonly unbilledQuery;

  constructor(private readonly db: Database) {
    const client = db.$client;
    this.upsertStatement = client.prepare<[number, number]>(
      "insert into reservations (usage_id, limit_usd) values (?, ?) on conflict do update set limit_usd = excluded.limit_usd",
    );
    this.deleteStatement = client.prepare<[number]>("delete from reservations where usage_id = ?");
    this.summaryQuery = client.prepare<[TimeRange & { budgetId: string | null; now: number }], SummaryRow>(
      `select total(${RESERVED_USD}) usd, count(*) request_count,
        max(u.ended_at) + ${BILLING_DELAY_MS + RECONCILIATION_INTERVAL_MS} reconcile_at,
        case when u.ended_at is null then 'running'
          when u.ended_at + ${BILLING_DELAY_MS + RECONCILIATION_INTERVAL_MS} > @now then 'ended'
          else 'unresolved' end state
      from ${JOINED_TABLES}
      where u.budget is @budgetId and u.created_at >= @start and u.created_at < @end and ${RESERVED_USD} > 1e-9
      group by state order by usd desc`,
    );
    this.unbilledQuery = client.prepare<[number], UnbilledRequest>(
      `select u.id, u.generation_id generationId, u.conversation_id conversationId, u.budget, u.upstream_id upstreamId,
        u.created_at createdAt, u.ended_at endedAt, u.settle_at nextLookupAt, u.worst_case_usd worstCaseUsd,
        u.estimated_cost_usd estimatedCostUsd, r.limit_usd limitUsd
      from ${JOINED_TABLES} where not r.final and u.ended_at <= ?`,
    );
  }

  setLimit(usageId: number, limitUsd: number): void {
    this.upsertStatement.run(usageId, limitUsd);
  }

  delete(usageId: number): void {
    this.deleteStatement.run(usageId);
  }

  /** Returns the reservations of `budgetId` for requests made in `period`, with one entry for each state. */
  summarize(budgetId: string | null, period: TimeRange): Omit<Reservation, "budgetName">[] {
    return this.summaryQuery.all({ ...period, budgetId, now: Date.now() }).map(toReservation);
  }

  listUnbilledRequests(endedBy: number): UnbilledRequest[] {
    return this.unbilledQuery.all(endedBy);
  }

  /** Ends the reconciliation of `usageId`, and deletes its reservation unless its limit exceeds the estimated cost. */
  finalize(usageId: number): void {
    const client = this.db.$client;
    client.prepare("update reservations set final = 1 where usage_id = ?").run(usageId);
    client
      .prepare(
        `delete from reservations where usage_id in (select u.id from ${JOINED_TABLES} where u.id = ? and ${RESERVED_USD} <= 1e-9)`,
      )
      .run(usageId);
  }
}
