import type { AgentToken } from "@/protocol/agents";
import { formatPerMillion, formatUsd } from "@/protocol/format";
import type { ModelDefinition } from "@/protocol/models";
import type { Spend } from "@/protocol/money";
import { isPriced } from "@/protocol/prices";
import { MIN_ANSWER_TOKENS } from "@/protocol/token-estimate";
import type { Budget, Reservation } from "@/protocol/usage";
import type { HostExclusion, Routing } from "../gateway/types";
import { isAppError } from "../core/errors";
import type { SettingsStore } from "../settings/settings-store";
import { type CapBalance, createOverBudgetError, createUnpricedError } from "./budget-errors";
import { getServerTimeZone, getStartOfDay, getStartOfMonth, type TimeRange } from "./calendar";
import { type ChatCostDependencies, type ChatRequestSize, computeChatCostFactors } from "./chat-cost-factors";
import {
  computeCostLimitUsd,
  computePriceCeiling,
  computeSearchLoopLimitUsd,
  type CostFactors,
  honorsOutputLimit,
  isBilled,
} from "./cost-limit";
import type { Ledger } from "./ledger";
import { PriceFactorSelector } from "./price-factor-selector";

/** The limits within which a request may be sent. Its ledger entry must be inserted before the next `await`. */
export interface Admission {
  /** The request's cost factors, with `maxTokens` lowered to what the budget covers. */
  factors: CostFactors;
  priceFactor: number;
  /** True if a previous attempt with a lower `priceFactor` found no host. */
  isRetry?: boolean;
  costLimitUsd: number;
  /** Routing limits that make upstream enforce `costLimitUsd`. Empty if no cap applies. */
  limits: Pick<Routing, "priceCeiling" | "searchLoopLimitUsd">;
  /** Id of the agent token whose budget is charged, or null for the chat budget. */
  budgetId: string | null;
}

interface AdmissionOptions {
  /** The agent token of the request. If it is absent or has no cap, the chat budget is charged. */
  token?: AgentToken;
  /** The lowest acceptable output limit. By default `factors.maxTokens` is not lowered. */
  minOutputTokens?: number;
  /**
   * The output limit is lowered, but not below `minOutputTokens`, so that this number of equal requests fits the
   * budget.
   */
  concurrentRequestCount?: number;
  /** Set on a retry, when no host was within the price ceiling of the previous attempt. */
  minPriceFactor?: number;
}

const getBudgetId = (token?: AgentToken) => (token?.dailyCapUsd == null ? null : token.id);

/**
 * Returns the highest output limit from `minTokens` to `maxTokens` whose cost is at most `limitUsd`, or `minTokens` if
 * there is none.
 */
function findAffordableTokens(
  computeCost: (tokens: number) => number,
  limitUsd: number,
  minTokens: number,
  maxTokens: number,
): number {
  if (computeCost(maxTokens) <= limitUsd) return maxTokens;
  // Uses binary search, because price tiers make the cost nonlinear.
  let [low, high] = [minTokens, maxTokens];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (computeCost(middle) <= limitUsd) low = middle;
    else high = middle;
  }
  return low;
}

export class BudgetService {
  /** True once the API key's usage shows BYOK (bring your own key) requests. */
  mayUseByok = false;
  private readonly priceFactorSelector = new PriceFactorSelector();
  private cachedPeriods?: { timeZone: string | null; day: TimeRange; month: TimeRange };

  constructor(private readonly deps: ChatCostDependencies & { ledger: Ledger; settings: SettingsStore }) {}

  getStatus(): Budget {
    const { ledger, settings } = this.deps;
    const { day, month } = this.getPeriods();
    return {
      day: { spend: ledger.getBudgetSpend(null, day), capUsd: settings.current.dailyCapUsd },
      month: { spend: ledger.getBudgetSpend(null, month), capUsd: settings.current.monthlyCapUsd },
      agentsThisMonth: ledger.getTokenBudgetsSpend(month),
    };
  }

  getTokenSpendToday(tokenId: string): Spend {
    return this.deps.ledger.getBudgetSpend(tokenId, this.getPeriods().day);
  }

  /**
   * Returns the reservations that count against a cap: those of the chat budget, then those of each of `tokens` that
   * has a cap.
   */
  listReservations(tokens: AgentToken[]): Reservation[] {
    return [undefined, ...tokens.filter(getBudgetId)].flatMap((token) => {
      // The first cap has the longest period, so it includes the reservations of the other cap.
      const [cap] = this.listCaps(token);
      const reservations = cap ? this.deps.ledger.reservations.summarize(getBudgetId(token), cap.period) : [];
      return reservations.map((reservation) => ({ ...reservation, budgetName: token?.name ?? "Chat" }));
    });
  }

  /**
   * Returns the lowest balance of the applicable caps, after spend and reservations. Returns Infinity if no cap
   * applies.
   */
  getAvailableUsd(token?: AgentToken): number {
    return this.findTightestCap(token)?.availableUsd ?? Infinity;
  }

  /**
   * Returns the amount that `admitRequest` reserves for `requestFactors`, without lowering `maxTokens`, given a balance
   * of `availableUsd`.
   */
  computeReservationUsd(requestFactors: CostFactors, availableUsd: number): number {
    const factors = { ...requestFactors, mayUseByok: this.mayUseByok };
    return computeCostLimitUsd(factors, this.priceFactorSelector.select(factors, availableUsd));
  }

  /**
   * Returns the output limit that the budget covers for a chat request, if `concurrentRequestCount` requests start
   * together.
   */
  computeAffordableMaxTokens(
    model: ModelDefinition,
    promptTokens: number,
    request: ChatRequestSize,
    concurrentRequestCount = 1,
  ): number {
    return this.admitChatRequest(model, promptTokens, request, { concurrentRequestCount }).factors.maxTokens;
  }

  admitChatRequest(
    model: ModelDefinition,
    promptTokens: number,
    request: ChatRequestSize,
    options: Pick<AdmissionOptions, "concurrentRequestCount" | "minPriceFactor">,
  ): Admission {
    const factors = computeChatCostFactors(this.deps, model, promptTokens, request);
    return this.admitRequest(factors, { ...options, minOutputTokens: MIN_ANSWER_TOKENS });
  }

  /**
   * Returns the cost limit and routing limits for `requestFactors`. Throws BUDGET_EXCEEDED if that cost limit, added to
   * the spending and the open reservations, would exceed a cap.
   */
  admitRequest(requestFactors: CostFactors, options: AdmissionOptions): Admission {
    const requestedFactors = { ...requestFactors, mayUseByok: this.mayUseByok };
    const { token, minOutputTokens = requestedFactors.maxTokens, concurrentRequestCount = 1, minPriceFactor } = options;
    const budgetId = getBudgetId(token);
    const cap = isBilled(requestedFactors) ? this.findTightestCap(token) : undefined;
    if (!cap) {
      const costLimitUsd = computeCostLimitUsd(requestedFactors, 1);
      return { factors: requestedFactors, priceFactor: 1, costLimitUsd, limits: {}, budgetId };
    }
    // A model without `pricing` charges per clip, and a router that ignores the output limit calls several models.
    // Neither cost can be bounded.
    const unpricedModel = requestedFactors.models.find(
      (model) => !model.pricing || !(isPriced(model) || honorsOutputLimit(model)),
    );
    if (unpricedModel) throw createUnpricedError(unpricedModel.name);

    const priceFactor = this.priceFactorSelector.select(requestedFactors, cap.availableUsd, minPriceFactor);
    const computeCost = (maxTokens: number) => computeCostLimitUsd({ ...requestedFactors, maxTokens }, priceFactor);
    const minTokens = Math.min(minOutputTokens, requestedFactors.maxTokens);
    const requiredUsd = computeCost(minTokens);
    if (requiredUsd > 0 && requiredUsd > cap.availableUsd) {
      const requestDescription = minTokens < requestedFactors.maxTokens ? "A short answer" : "This request";
      const outputPrice = formatPerMillion(computePriceCeiling(requestedFactors, priceFactor).completion);
      const messagePrefix = minPriceFactor
        ? `No cheaper host is available, and at ${outputPrice} a million output tokens ${requestDescription.toLowerCase()}`
        : requestDescription;
      throw createOverBudgetError(cap, requiredUsd, `${messagePrefix} could cost ${formatUsd(requiredUsd)}.`);
    }
    const perRequestBudgetUsd = Math.max(requiredUsd, cap.availableUsd / concurrentRequestCount);
    const maxTokens = findAffordableTokens(computeCost, perRequestBudgetUsd, minTokens, requestedFactors.maxTokens);
    const factors = { ...requestedFactors, maxTokens };
    const limits = {
      priceCeiling: computePriceCeiling(factors, priceFactor),
      searchLoopLimitUsd: computeSearchLoopLimitUsd(factors, priceFactor),
    };
    return {
      factors,
      priceFactor,
      isRetry: minPriceFactor !== undefined,
      costLimitUsd: computeCost(maxTokens),
      limits,
      budgetId,
    };
  }

  /**
   * Admits a request again with a higher price ceiling, after upstream found no host for `previousAdmission`. Returns
   * undefined if the caller must report upstream's error instead. The catalog lists the price of one host, which the
   * data policy can exclude.
   */
  admitWithHigherCeiling(
    previousAdmission: Admission,
    exclusion: HostExclusion | undefined,
    readmitRequest: (minPriceFactor: number) => Admission,
  ): Admission | undefined {
    if (!exclusion || !previousAdmission.limits.priceCeiling) return undefined;
    const priceFactor = this.priceFactorSelector.findNextFactor(
      previousAdmission.factors,
      previousAdmission.priceFactor,
    );
    try {
      return priceFactor === undefined ? undefined : readmitRequest(priceFactor);
    } catch (error) {
      // Returns undefined so that the caller reports the "data-policy" error, because a more expensive host may not
      // exist.
      if (exclusion === "data-policy" && isAppError(error)) return undefined;
      throw error;
    }
  }

  /** Records that upstream accepted a request, so that later requests start from a price ceiling that has a host. */
  recordAccepted({ factors, priceFactor, isRetry }: Admission): void {
    if (isRetry) this.priceFactorSelector.recordRequiredFactor(factors, priceFactor);
  }

  /** Returns the cap of `token` if it has one, otherwise the chat caps, ordered by period length descending. */
  private listCaps(token?: AgentToken) {
    const { dailyCapUsd, monthlyCapUsd } = this.deps.settings.current;
    const { day, month } = this.getPeriods();
    const caps =
      token?.dailyCapUsd == null
        ? [
            { name: "This month's budget", capUsd: monthlyCapUsd, period: month },
            { name: "Today's budget", capUsd: dailyCapUsd, period: day },
          ]
        : [{ name: `The “${token.name}” token's daily budget`, capUsd: token.dailyCapUsd, period: day }];
    return caps.flatMap(({ capUsd, ...cap }) => (capUsd === null ? [] : { ...cap, capUsd }));
  }

  private findTightestCap(token?: AgentToken): CapBalance | undefined {
    const { ledger } = this.deps;
    const budgetId = getBudgetId(token);
    const balances = this.listCaps(token).map(({ name, capUsd, period }) => {
      const spentUsd = ledger.getBudgetSpend(budgetId, period).usd;
      const reservations = ledger.reservations.summarize(budgetId, period);
      const availableUsd = reservations.reduce((remainingUsd, { usd }) => remainingUsd - usd, capUsd - spentUsd);
      return { name, capUsd, spentUsd, reservations, availableUsd };
    });
    return balances.toSorted((a, b) => a.availableUsd - b.availableUsd)[0];
  }

  /**
   * Returns the current day and month. The result is cached, because time zone arithmetic is slow and every request
   * needs it.
   */
  private getPeriods() {
    const now = Date.now();
    const { timeZone } = this.deps.settings.current;
    const cachedPeriods = this.cachedPeriods;
    if (cachedPeriods?.timeZone === timeZone && now >= cachedPeriods.day.start && now < cachedPeriods.day.end)
      return cachedPeriods;
    const zoneName = timeZone ?? getServerTimeZone();
    this.cachedPeriods = {
      timeZone,
      day: { start: getStartOfDay(now, zoneName), end: getStartOfDay(now, zoneName, 1) },
      month: { start: getStartOfMonth(now, zoneName), end: getStartOfMonth(now, zoneName, 1) },
    };
    return this.cachedPeriods;
  }
}
