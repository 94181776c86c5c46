// Computes the upper bound of a request's cost. The budget reserves that amount, and the price ceiling makes upstream
// enforce it.
import { getBackendPolicy } from "@/protocol/backend-policy";
import { type ModelDefinition, type Prices, getWindowTokens } from "@/protocol/models";
import type { TokenCounts } from "@/protocol/money";
import { getSearchFeeUsd, isPriced } from "@/protocol/prices";
import type { SearchFactors } from "../gateway/types";

/** The properties of a request that determine its cost. Each count is an upper bound. */
export interface CostFactors {
  /** The requested model, then its fallbacks. */
  models: ModelDefinition[];
  promptTokens: number;
  /** The output limit of one choice. */
  maxTokens: number;
  choiceCount?: number;
  search?: SearchFactors;
  generatesImages?: boolean;
  imageCount?: number;
  ocrPageCount?: number;
  hasOneHourCache?: boolean;
  /** True if a BYOK provider key may serve the request, in which case OpenRouter adds a fee to the host's price. */
  mayUseByok?: boolean;
}

// Prices assumed for a router, which lists none. They are also its price ceiling.
const ROUTER_PRICES: Prices = { prompt: 5e-6, completion: 25e-6, cacheWrite: 6.25e-6 };
const ONE_HOUR_CACHE_WRITE_FACTOR = 2;
const BYOK_FEE_FACTOR = 1.05;
const OCR_PAGE_USD = 0.002;
// Token upper bound of one search: 5 results of 5,000 characters, the limit that is sent when a budget cap applies.
const SEARCH_RESULT_TOKENS = 10_000;
// Output tokens assumed for a model call that only requests a search. A longer output ends the loop sooner.
const SEARCH_CALL_OUTPUT_TOKENS = 2048;
// Assumed token count of the results of a host's native search, which no request parameter limits.
const NATIVE_SEARCH_RESULT_TOKENS = 25_000;
// Searches assumed for a model that searches on every request and accepts no limit.
const BUILT_IN_SEARCH_COUNT = 30;

export const isBilled = ({ models }: CostFactors) => models.some((model) => getBackendPolicy(model).isBilled);

/** Returns false if upstream ignores the output limit of requests to the model. */
export const honorsOutputLimit = ({ metadata }: ModelDefinition) =>
  metadata.parameters?.some((name) => name === "max_tokens" || name === "max_completion_tokens") ?? true;

export const getMaxOutputTokens = (model: ModelDefinition) =>
  model.maxOutputTokens ?? model.contextLength ?? getWindowTokens(model);

const hasBuiltInSearch = ({ pricing, capabilities }: ModelDefinition) =>
  Boolean(pricing?.webSearch) && !capabilities.tools;

/**
 * Returns the total input tokens of the first `callCount` calls of a loop, where each call's prompt grows by
 * `addedTokens`.
 */
const sumLoopInputTokens = (promptTokens: number, addedTokens: number, callCount: number) =>
  callCount * (promptTokens + ((callCount - 1) * addedTokens) / 2);

/** Returns the token totals of the model calls that request the searches in OpenRouter's loop. */
const countSearchCallTokens = (promptTokens: number, { count }: SearchFactors) => ({
  promptTokens: sumLoopInputTokens(promptTokens, SEARCH_RESULT_TOKENS + SEARCH_CALL_OUTPUT_TOKENS, count),
  completionTokens: count * SEARCH_CALL_OUTPUT_TOKENS,
});

/** Returns the maximum token totals over all model calls of a request, and the prompt size of its last call. */
function countMaxTokens({ models, promptTokens, maxTokens, choiceCount = 1, search }: CostFactors) {
  const callOutputTokens =
    choiceCount *
    Math.max(...models.map((model) => (honorsOutputLimit(model) ? maxTokens : getMaxOutputTokens(model))));
  if (!search || search.mode === "once") {
    const inputTokens = promptTokens + (search ? SEARCH_RESULT_TOKENS : 0);
    return { inputTokens, outputTokens: callOutputTokens, lastPromptTokens: inputTokens };
  }
  if (search.mode === "native") {
    return {
      inputTokens: sumLoopInputTokens(promptTokens, NATIVE_SEARCH_RESULT_TOKENS, search.count + 1),
      outputTokens: callOutputTokens,
      lastPromptTokens: promptTokens + search.count * NATIVE_SEARCH_RESULT_TOKENS,
    };
  }
  // Two full-length calls can follow the search calls: the call that exceeds `computeSearchLoopLimitUsd`, and the final
  // answer.
  const searchCallTokens = countSearchCallTokens(promptTokens, search);
  const promptWithResultsTokens =
    promptTokens + search.count * SEARCH_RESULT_TOKENS + searchCallTokens.completionTokens;
  const lastPromptTokens = promptWithResultsTokens + callOutputTokens;
  return {
    inputTokens: searchCallTokens.promptTokens + promptWithResultsTokens + lastPromptTokens,
    outputTokens: searchCallTokens.completionTokens + 2 * callOutputTokens,
    lastPromptTokens,
  };
}

/** Returns a function that gives the highest price of a kind, over all models and every tier that can apply. */
function createPriceReader(factors: CostFactors, priceFactor: number): (kind: keyof Prices) => number {
  const { lastPromptTokens } = countMaxTokens(factors);
  const priceLists = factors.models.flatMap((model) => {
    if (!model.pricing || !isPriced(model)) return [{ prices: ROUTER_PRICES, factor: 1 }];
    // Time conditions of tiers are ignored, because a request can continue into another time window.
    const tiers = model.pricing.tiers?.filter(({ abovePromptTokens = -1 }) => lastPromptTokens > abovePromptTokens);
    return [model.pricing, ...(tiers ?? []).map(({ prices }) => prices)].map((prices) => ({
      prices,
      factor: priceFactor,
    }));
  });
  return (kind) => Math.max(...priceLists.map(({ prices, factor }) => (prices[kind] ?? 0) * factor));
}

/** Returns the maximum token prices of an eligible host: the catalog prices multiplied by `priceFactor`. */
export function computePriceCeiling(factors: CostFactors, priceFactor: number) {
  const getPrice = createPriceReader(factors, priceFactor);
  return { prompt: getPrice("prompt"), completion: getPrice("completion") };
}

/**
 * Returns the maximum cost of the request at a host within `computePriceCeiling(factors, priceFactor)`. Uncached input
 * is priced as a cache write. `reportedTokens` holds upstream's counts after the request has ended, and replaces the
 * upper bounds.
 */
export function computeCostLimitUsd(
  factors: CostFactors,
  priceFactor: number,
  reportedTokens: TokenCounts = {},
): number {
  const { models, search, generatesImages, hasOneHourCache, imageCount = 0, ocrPageCount = 0 } = factors;
  if (!isBilled(factors)) return 0;
  const getPrice = createPriceReader(factors, priceFactor);
  const oneHourWritePrice = getPrice("cacheWrite1h") || getPrice("prompt") * ONE_HOUR_CACHE_WRITE_FACTOR;
  const inputPrice = Math.max(getPrice("prompt"), getPrice("cacheWrite"), hasOneHourCache ? oneHourWritePrice : 0);
  const outputPrice = Math.max(
    getPrice("completion"),
    getPrice("reasoning"),
    generatesImages ? getPrice("imageOutput") : 0,
  );

  const tokenBounds = countMaxTokens(factors);
  const { promptTokens = tokenBounds.inputTokens, completionTokens = tokenBounds.outputTokens } = reportedTokens;
  const cachedTokens = Math.min(reportedTokens.cachedTokens ?? 0, promptTokens);
  const searchCount = (search?.count ?? 0) + (models.some(hasBuiltInSearch) ? BUILT_IN_SEARCH_COUNT : 0);
  // A search with OpenRouter's engine costs the default fee, regardless of the model's listed fee.
  const searchFeeUsd = Math.max(getSearchFeeUsd(undefined), ...models.map(({ pricing }) => getSearchFeeUsd(pricing)));
  const costUsd =
    (promptTokens - cachedTokens) * inputPrice +
    cachedTokens * (getPrice("cacheRead") || inputPrice) +
    completionTokens * outputPrice +
    getPrice("request") +
    imageCount * getPrice("image") +
    searchCount * searchFeeUsd +
    ocrPageCount * OCR_PAGE_USD;
  return factors.mayUseByok ? costUsd * BYOK_FEE_FACTOR : costUsd;
}

/**
 * Returns the cumulative cost at which upstream must end the search loop, or undefined unless `search.mode` is "loop".
 */
export function computeSearchLoopLimitUsd(factors: CostFactors, priceFactor: number): number | undefined {
  const { search, promptTokens } = factors;
  if (search?.mode !== "loop") return undefined;
  return computeCostLimitUsd(factors, priceFactor, countSearchCallTokens(promptTokens, search));
}
