import type { BillingGateway } from "../gateway/types";
import type { AppLogger } from "../core/logger";
import { toTokenColumns, type Ledger } from "./ledger";
import type { LedgerEntry } from "./tables";

// Upstream has no cost record for the first seconds, and for much longer after a cancelled stream. The delays total
// about 2 days.
const LOOKUP_DELAYS_SECONDS = [2, 3, 5, 10, 20, 40, 120, 600, 1800, 7200, 21_600, 43_200, 86_400];

/**
 * Returns the time of the next cost lookup after `attemptCount` lookups, or null if none remains and the estimate is
 * final.
 */
export function computeNextLookupTime(attemptCount: number): number | null {
  const delaySeconds = LOOKUP_DELAYS_SECONDS[attemptCount];
  return delaySeconds === undefined ? null : Date.now() + delaySeconds * 1000;
}

const ERROR_RETRY_DELAY_MS = 60_000;

/**
 * Replaces estimated costs with the costs that upstream reports. Its queue is the ledger's `nextLookupAt` column, so it
 * resumes after a restart.
 */
export class CostReconciler {
  private timer: NodeJS.Timeout | undefined;
  private state: "idle" | "fetching" | "stopped" = "idle";

  constructor(
    private readonly deps: {
      ledger: Ledger;
      billing: Pick<BillingGateway, "fetchReportedCost">;
      log: AppLogger;
      onReconciled: (entry: LedgerEntry) => void;
    },
  ) {}

  /**
   * Schedules the lookup of the next due entry, after at least `minDelayMs`. Call it when an entry's `nextLookupAt` is set.
   */
  scheduleNextLookup(minDelayMs = 0): void {
    if (this.state !== "idle") return;
    clearTimeout(this.timer);
    const entry = this.deps.ledger.findNextEntryToReconcile();
    if (!entry?.nextLookupAt) return;
    this.timer = setTimeout(
      () => void this.reconcileEntry(entry),
      Math.max(minDelayMs, entry.nextLookupAt - Date.now()),
    ).unref();
  }

  stop(): void {
    this.state = "stopped";
    clearTimeout(this.timer);
  }

  private async reconcileEntry(entry: LedgerEntry): Promise<void> {
    const { ledger, billing, log, onReconciled } = this.deps;
    this.state = "fetching";
    const reportedCost = entry.upstreamId ? await billing.fetchReportedCost(entry.upstreamId) : null;
    if (this.state !== "fetching") return;
    this.state = "idle";
    try {
      const lookupCount = entry.lookupCount + 1;
      if (reportedCost) {
        const { promptTokens, completionTokens } = reportedCost.tokens;
        const totalTokens = promptTokens === undefined ? undefined : promptTokens + (completionTokens ?? 0);
        ledger.update(entry.id, {
          ...toTokenColumns({ ...reportedCost.tokens, totalTokens }),
          host: reportedCost.host,
          reportedCostUsd: reportedCost.costUsd,
          lookupCount,
          nextLookupAt: null,
        });
        onReconciled(entry);
      } else {
        ledger.update(entry.id, { lookupCount, nextLookupAt: computeNextLookupTime(lookupCount) });
      }
      this.scheduleNextLookup();
    } catch (error) {
      log.error({ error }, "cost reconciliation failed");
      this.scheduleNextLookup(ERROR_RETRY_DELAY_MS);
    }
  }
}
