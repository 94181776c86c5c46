import { desc, eq, lte, notInArray } from "drizzle-orm";
import { HOUR_MS } from "@/protocol/time";
import { hashToken } from "../auth/tokens";
import type { Config } from "../core/config";
import type { Database } from "../db/database";
import { IDLE_TIMEOUT_MS } from "../gateway/http-transport";
import type { BillingGateway, KeyUsageTotals } from "../gateway/types";
import type { AppLogger } from "../core/logger";
import type { BudgetService } from "./budget-service";
import { getStartOfDay, getStartOfMonth } from "./calendar";
import type { Ledger } from "./ledger";
import { BILLING_DELAY_MS, type UnbilledRequest } from "./reservation-store";
import { keyUsageSnapshots as snapshots } from "./tables";
import { allocateUnexplainedUsage } from "./usage-allocation";

// A recent baseline prevents other applications' usage of the API key from being attributed to a request of this app.
const BASELINE_INTERVAL_MS = 2 * 60_000;
// Minimum time after the end of a request until its estimated cost is final, because a host can continue generating
// after the connection is lost, and bills when it finishes.
const REVISION_PERIOD_MS = IDLE_TIMEOUT_MS;
// A reported cost changes the allocation to the other requests, so finalization waits for lookups due within this time
// (1 hour).
const COST_LOOKUP_WAIT_MS = HOUR_MS;
const BASELINE_COUNT = 10;
const RETAINED_SNAPSHOT_COUNT = 100;
// Unexplained usage below $0.000001 counts as 0, because upstream rounds the API key's usage total.
const ROUNDING_ERROR_USD = 1e-6;

type KeyUsageReading = KeyUsageTotals & { requestedAt: number };

/**
 * Estimates the cost of requests for which upstream reported none, by comparing the API key's usage with the ledger.
 * Usage that reported costs do not explain is recorded, up to the reservations of those requests, and the remaining
 * reserved amount is released.
 */
export class KeyUsageReconciler {
  private lastReading: KeyUsageReading | undefined;
  private lastAttemptAt = -Infinity;
  private isStopped = false;

  constructor(
    private readonly deps: {
      db: Database;
      config: Config;
      log: AppLogger;
      ledger: Ledger;
      budgetService: BudgetService;
      billing: Pick<BillingGateway, "fetchKeyUsageTotals">;
      onCostChanged: (request: UnbilledRequest) => void;
    },
  ) {}

  /**
   * Fetches the API key's usage if a request is due or the baseline is older than `BASELINE_INTERVAL_MS`. If the fetch
   * fails, all reservations are kept.
   */
  async run(): Promise<void> {
    const { budgetService, config, billing, ledger, log } = this.deps;
    const requestedAt = Date.now();
    const dueCount = ledger.reservations.listUnbilledRequests(requestedAt - BILLING_DELAY_MS).length;
    const hasRecentBaseline = Math.abs(requestedAt - this.lastAttemptAt) < BASELINE_INTERVAL_MS;
    if (!config.apiKey || (dueCount === 0 && hasRecentBaseline)) return;
    this.lastAttemptAt = requestedAt;
    const totals = await billing.fetchKeyUsageTotals().catch((error: unknown) => {
      if (dueCount > 0) log.warn({ error, dueCount }, "reading the key's usage failed; reservations are kept");
    });
    if (!totals || this.isStopped) return;
    budgetService.mayUseByok = totals.hasByokUsage;
    this.storeSnapshot(hashToken(config.apiKey), totals.totalUsd);
    this.lastReading = { ...totals, requestedAt };
    this.allocateUsage();
  }

  stop(): void {
    this.isStopped = true;
  }

  /**
   * Allocates the unexplained usage of `lastReading` to the unbilled requests. Call it when a cost is reported, because
   * that changes the unexplained amount.
   */
  allocateUsage(): void {
    const { db, ledger, onCostChanged } = this.deps;
    if (!this.lastReading) return;
    const billedBy = this.lastReading.requestedAt - BILLING_DELAY_MS;
    const requests = ledger.reservations.listUnbilledRequests(billedBy);
    if (requests.length === 0) return;
    const unexplainedUsd = this.computeUnexplainedUsd(requests, this.lastReading, billedBy);
    const changes = allocateUnexplainedUsage(requests, unexplainedUsd).filter(
      ({ request, estimatedCostUsd, limitUsd }) =>
        limitUsd !== request.limitUsd || (!request.upstreamId && estimatedCostUsd !== request.estimatedCostUsd),
    );
    const isAwaitingCostLookup = requests.some(
      ({ nextLookupAt, endedAt }) => nextLookupAt !== null && nextLookupAt < endedAt + COST_LOOKUP_WAIT_MS,
    );
    // `unexplainedUsd` may include the cost of other recent requests, so the allocation is not final until a later
    // reading.
    const lastEndedAt = Math.max(...requests.map(({ endedAt }) => endedAt));
    const isFinal =
      this.lastReading.requestedAt >= lastEndedAt + REVISION_PERIOD_MS &&
      (unexplainedUsd === 0 || !(isAwaitingCostLookup || ledger.hasRequestsActiveAfter(billedBy)));
    db.transaction(() => {
      for (const { request, estimatedCostUsd, limitUsd } of changes) {
        if (!request.upstreamId) ledger.update(request.id, { estimatedCostUsd });
        ledger.reservations.setLimit(request.id, limitUsd);
      }
      if (isFinal) for (const { id } of requests) ledger.reservations.finalize(id);
    });
    for (const { request } of changes) onCostChanged(request);
  }

  /**
   * Returns an upper bound of the total billed for `requests`: the increase in the API key's usage since a baseline,
   * minus the reported costs that the increase certainly includes. Each baseline gives a bound, and the lowest is
   * returned.
   */
  private computeUnexplainedUsd(requests: UnbilledRequest[], reading: KeyUsageReading, billedBy: number): number {
    const { db, ledger } = this.deps;
    const firstCreatedAt = Math.min(...requests.map(({ createdAt }) => createdAt));
    const storedBaselines = db
      .select()
      .from(snapshots)
      .where(lte(snapshots.recordedAt, firstCreatedAt))
      .orderBy(desc(snapshots.id))
      .limit(BASELINE_COUNT)
      .all();
    // If no snapshot precedes the first request, the baseline is derived from upstream's daily or monthly total.
    const periodBaseline = [
      { recordedAt: getStartOfDay(reading.requestedAt, "UTC"), periodUsd: reading.todayUsd },
      { recordedAt: getStartOfMonth(reading.requestedAt, "UTC"), periodUsd: reading.monthUsd },
    ].flatMap(({ recordedAt, periodUsd }) =>
      periodUsd !== undefined && recordedAt <= firstCreatedAt
        ? { recordedAt, usageUsd: reading.totalUsd - periodUsd }
        : [],
    )[0] ?? { recordedAt: 0, usageUsd: 0 };
    const upperBoundsUsd = (storedBaselines.length > 0 ? storedBaselines : [periodBaseline]).map(
      ({ recordedAt, usageUsd }) => reading.totalUsd - usageUsd - ledger.sumReportedCosts(recordedAt, billedBy),
    );
    const unexplainedUsd = Math.min(...upperBoundsUsd);
    return unexplainedUsd < ROUNDING_ERROR_USD ? 0 : unexplainedUsd;
  }

  private storeSnapshot(keyHash: string, usageUsd: number): void {
    const { db, ledger } = this.deps;
    const selectNewestSnapshots = (count: number) =>
      db.select().from(snapshots).orderBy(desc(snapshots.id)).limit(count).all();
    const [previousSnapshot] = selectNewestSnapshots(1);
    if (previousSnapshot?.keyHash === keyHash && previousSnapshot.usageUsd === usageUsd) return;
    const unbilledRequests = ledger.reservations.listUnbilledRequests(Date.now());
    db.transaction(() => {
      if (previousSnapshot && previousSnapshot.keyHash !== keyHash) {
        // The usage of the new API key does not include requests made with the previous key.
        for (const { id } of unbilledRequests) ledger.reservations.finalize(id);
        db.delete(snapshots).where(eq(snapshots.keyHash, previousSnapshot.keyHash)).run();
      } else if (unbilledRequests.length === 0) {
        const retainedIds = selectNewestSnapshots(RETAINED_SNAPSHOT_COUNT).map(({ id }) => id);
        db.delete(snapshots).where(notInArray(snapshots.id, retainedIds)).run();
      }
      db.insert(snapshots).values({ keyHash, usageUsd, recordedAt: Date.now() }).run();
    });
  }
}
