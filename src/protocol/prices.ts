import { getBackendPolicy } from "./backend-policy";
import type { ModelDefinition, Prices, PriceTier, Pricing } from "./models";
import type { TokenCounts } from "./money";

function isTierApplicable(tier: PriceTier, promptTokens: number, date: Date): boolean {
  if (tier.abovePromptTokens !== undefined && promptTokens <= tier.abovePromptTokens) return false;
  if (tier.utcDays && !tier.utcDays.includes(date.getUTCDay())) return false;
  const { utcStart = 0, utcEnd = 2400 } = tier;
  const utcTime = date.getUTCHours() * 100 + date.getUTCMinutes();
  return utcStart < utcEnd ? utcTime >= utcStart && utcTime < utcEnd : utcTime >= utcStart || utcTime < utcEnd;
}

// Fee of OpenRouter's search engine, used for a model that lists no search price.
const DEFAULT_SEARCH_FEE_USD = 0.007;
export const MAX_SEARCHES = 3;

export const getSearchFeeUsd = (pricing: Pricing | undefined) => pricing?.webSearch || DEFAULT_SEARCH_FEE_USD;

export function getEffectivePrices({ tiers = [], ...basePrices }: Pricing, promptTokens: number, date: Date): Prices {
  return tiers.reduce(
    (prices, tier) => (isTierApplicable(tier, promptTokens, date) ? { ...prices, ...tier.prices } : prices),
    basePrices,
  );
}

/**
 * Returns the cost of `tokens` at the catalog prices in effect at `date`, or undefined if the price is variable or
 * missing.
 */
export function estimateCostUsd(pricing: Pricing | undefined, tokens: TokenCounts, date: Date): number | undefined {
  const { promptTokens = 0, completionTokens = 0 } = tokens;
  const prices = getEffectivePrices(pricing ?? {}, promptTokens, date);
  if (prices.prompt === undefined || prices.completion === undefined) return undefined;

  // Counts are clamped, because hosts sometimes report a subtotal that exceeds its total.
  const cacheReadTokens = Math.min(tokens.cachedTokens ?? 0, promptTokens);
  const cacheWriteTokens = Math.min(tokens.cacheWriteTokens ?? 0, promptTokens - cacheReadTokens);
  const reasoningTokens = Math.min(tokens.reasoningTokens ?? 0, completionTokens);
  // Older catalogs list "0" for a price that does not apply, so 0 also falls back to the base price.
  return (
    (prices.request ?? 0) +
    (tokens.webSearches ?? 0) * getSearchFeeUsd(pricing) +
    (promptTokens - cacheReadTokens - cacheWriteTokens) * prices.prompt +
    cacheReadTokens * (prices.cacheRead || prices.prompt) +
    cacheWriteTokens * Math.max(prices.cacheWrite ?? 0, prices.prompt) +
    (completionTokens - reasoningTokens) * prices.completion +
    reasoningTokens * (prices.reasoning || prices.completion)
  );
}

/**
 * Returns the cost without caching minus the cost with it. The result is negative if cache writes cost more than cache
 * reads saved.
 */
export function computeCacheSavingsUsd(
  pricing: Pricing | undefined,
  tokens: TokenCounts,
  date: Date,
): number | undefined {
  const cachedCostUsd = estimateCostUsd(pricing, tokens, date);
  const uncachedCostUsd = estimateCostUsd(pricing, { ...tokens, cachedTokens: 0, cacheWriteTokens: 0 }, date);
  return cachedCostUsd === undefined || uncachedCostUsd === undefined ? undefined : uncachedCostUsd - cachedCostUsd;
}

/**
 * Returns true if the model is local or has token prices. A router has none, because its price depends on the model
 * that it selects.
 */
export const isPriced = (model: ModelDefinition) =>
  !getBackendPolicy(model).isBilled || estimateCostUsd(model.pricing, {}, new Date()) !== undefined;
