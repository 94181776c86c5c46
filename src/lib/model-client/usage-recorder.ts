import { getBackendPolicy } from "@/protocol/backend-policy";
import type { ModelDefinition } from "@/protocol/models";
import type { TokenCounts } from "@/protocol/money";
import { computeCacheSavingsUsd, estimateCostUsd } from "@/protocol/prices";
import type { UsageEvent } from "@/protocol/stream-events";
import { estimateTokens } from "@/protocol/token-estimate";
import type { ModelCatalog } from "../catalog/model-catalog";
import type { RetryingWriteQueue } from "../db/retrying-write-queue";
import type { GatewayFailure } from "../gateway/types";
import type { Admission, BudgetService } from "../usage/budget-service";
import { computeCostLimitUsd } from "../usage/cost-limit";
import { toTokenColumns, type Ledger, type LedgerChanges } from "../usage/ledger";
import { computeNextLookupTime, type CostReconciler } from "../usage/cost-reconciler";
import type { LedgerEntry } from "../usage/tables";

export interface UsageRecorderDependencies {
  ledger: Ledger;
  budgetService: BudgetService;
  costReconciler: Pick<CostReconciler, "scheduleNextLookup">;
  catalog: Pick<ModelCatalog, "findServedModel">;
  writeQueue: RetryingWriteQueue;
  onSpend: () => void;
}

export type UsageAttribution = Pick<LedgerEntry, "purpose" | "generationId" | "conversationId"> & LedgerChanges;

export interface RecordedRequest {
  /**
   * The cost is estimated from `model.pricing`. A request that is priced by duration or by character passes its total
   * price as `pricing.request`.
   */
  model: ModelDefinition;
  attribution: UsageAttribution;
  /** Estimated input token counts, stored in the ledger entry until upstream reports the actual counts. */
  estimatedInputTokens?: TokenCounts;
}

/** The properties of a failure that decide whether the attempt was billed and whether it is retried. */
export type AttemptFailure = Pick<
  GatewayFailure,
  "mayBeBilled" | "retryable" | "retryAfterMs" | "hostExclusion" | "affordableTokens"
>;

/** One upstream request. The sender applies the limits of `admission`, and reports each event as it occurs. */
export interface Attempt {
  readonly admission: Admission;
  /** Reports that the connection is established. Until then, the attempt cannot have been billed. */
  recordConnection(): void;
  /** Reports that upstream accepted the request. May be called again with more fields. */
  recordAcceptance(acceptance: AcceptanceDetails): void;
  /** Adds `text` to the output from which the cost is estimated if upstream reports no token counts. */
  recordOutput(text: string): void;
  recordUsage(usage: UsageEvent): void;
  recordFailure(failure: AttemptFailure): void;
}

interface AcceptanceDetails {
  upstreamId?: string;
  servedModelId?: string;
  host?: string;
}

const ESTIMATE_INTERVAL_MS = 1000;

/**
 * Maintains the ledger entry of one upstream request: inserts it before the request is sent and updates it until
 * `close`. Only `RequestMeter` constructs it.
 */
export class UsageRecorder implements Attempt {
  failure: AttemptFailure | undefined;
  private readonly isBackendBilled: boolean;
  private readonly entryId: number;
  private readonly entry: LedgerChanges = {};
  private readonly saveTimer: NodeJS.Timeout;
  private isConnected = false;
  private isAccepted = false;
  private reportedTokens: TokenCounts = {};
  private outputTokens = 0;
  private pendingOutputText = "";

  constructor(
    private readonly deps: UsageRecorderDependencies,
    private readonly request: RecordedRequest,
    readonly admission: Admission,
  ) {
    const { model, attribution } = request;
    this.isBackendBilled = getBackendPolicy(model).isBilled;
    if (!this.isBackendBilled) this.entry.reportedCostUsd = 0;
    this.entryId = deps.ledger.open({
      modelId: model.id,
      modelName: model.name,
      provider: model.provider ?? null,
      budget: admission.budgetId,
      worstCaseUsd: admission.costLimitUsd,
      ...attribution,
      ...this.entry,
    });
    this.saveTimer = setInterval(() => this.isAccepted && this.save(), ESTIMATE_INTERVAL_MS);
  }

  /** False if upstream rejected the request or never received it. */
  get mayBeBilled(): boolean {
    return this.isConnected && this.failure?.mayBeBilled !== false;
  }

  recordConnection(): void {
    this.isConnected = true;
  }

  recordFailure(failure: AttemptFailure): void {
    this.failure = failure;
  }

  recordAcceptance({ upstreamId, servedModelId, host }: AcceptanceDetails): void {
    const { entry } = this;
    const hadUpstreamId = Boolean(entry.upstreamId);
    this.isConnected = true;
    this.isAccepted = true;
    this.deps.budgetService.recordAccepted(this.admission);
    if (this.isBackendBilled) entry.upstreamId ??= upstreamId;
    entry.servedModelId = servedModelId ?? entry.servedModelId;
    entry.host = host ?? entry.host;
    // Saves immediately: after a crash, the cost can be reconciled only if `upstreamId` was stored.
    if (!hadUpstreamId && entry.upstreamId) this.save();
  }

  recordOutput(text: string): void {
    this.pendingOutputText += text;
  }

  recordUsage({ type: _, cost, ...tokens }: UsageEvent): void {
    // Any count can be absent from a usage event. A prompt is never empty, so `promptTokens` 0 means that upstream did
    // not count.
    const hasCounts = tokens.promptTokens !== 0;
    const reportedCounts = Object.entries<number | undefined>(tokens).filter(([, count]) => count !== undefined);
    if (hasCounts) Object.assign(this.reportedTokens, Object.fromEntries(reportedCounts));
    this.entry.cacheSavingsUsd = computeCacheSavingsUsd(this.request.model.pricing, this.reportedTokens, new Date());
    if (this.isBackendBilled) this.entry.reportedCostUsd = cost ?? this.entry.reportedCostUsd;
  }

  /** Stops the save timer and writes the final state of the ledger entry. */
  close(): void {
    const { entry } = this;
    clearInterval(this.saveTimer);
    if (!this.mayBeBilled) {
      entry.reportedCostUsd = 0;
      entry.notBilled = true;
    }
    if (entry.upstreamId && entry.reportedCostUsd === undefined) entry.nextLookupAt = computeNextLookupTime(0);
    // Once upstream has reported token counts, only the host's price is unknown, so `worstCaseUsd` is recomputed from
    // them.
    const { factors, priceFactor } = this.admission;
    const hasReportedCounts =
      this.reportedTokens.promptTokens !== undefined && this.reportedTokens.completionTokens !== undefined;
    if (hasReportedCounts) entry.worstCaseUsd = computeCostLimitUsd(factors, priceFactor, this.reportedTokens);
    entry.endedAt = Date.now();
    this.save();
  }

  private save(): void {
    const { ledger, costReconciler, writeQueue, onSpend } = this.deps;
    const { entryId, entry } = this;
    this.outputTokens += estimateTokens(this.pendingOutputText);
    this.pendingOutputText = "";
    const fallbackTokens = this.reportedTokens.promptTokens === undefined ? this.request.estimatedInputTokens : {};
    const tokens = { ...fallbackTokens, completionTokens: this.outputTokens, ...this.reportedTokens };
    const totalTokens = tokens.totalTokens ?? (tokens.promptTokens ?? 0) + tokens.completionTokens;
    if (this.isAccepted) {
      Object.assign(entry, toTokenColumns({ ...tokens, totalTokens }));
      entry.estimatedCostUsd = this.estimateEntryCostUsd(tokens);
    }
    writeQueue.write(`usage ${entryId}`, () => {
      ledger.update(entryId, entry);
      if (entry.nextLookupAt) costReconciler.scheduleNextLookup();
      if (entry.endedAt) onSpend();
    });
  }

  /**
   * Estimates the cost of `tokens` at catalog prices. For a router, which has no prices, uses those of the served
   * model.
   */
  private estimateEntryCostUsd(tokens: TokenCounts): number | undefined {
    const estimateModelCostUsd = (model: ModelDefinition | undefined) =>
      estimateCostUsd(model?.pricing, tokens, new Date());
    return (
      estimateModelCostUsd(this.request.model) ??
      estimateModelCostUsd(this.deps.catalog.findServedModel(this.entry.servedModelId ?? ""))
    );
  }
}
