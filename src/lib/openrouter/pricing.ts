import type { Prices, Pricing } from "@/protocol/models";
import type { UsageEvent } from "@/protocol/stream-events";
import type { ReportedCost } from "../gateway/types";
import type { WireGenerationCost, WirePrices, WirePricing, WireUsage } from "./schemas";

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

function normalizePrices(wirePrices: WirePrices): Prices {
  const prices: Prices = {
    prompt: wirePrices.prompt,
    completion: wirePrices.completion,
    image: wirePrices.image,
    request: wirePrices.request,
    cacheRead: wirePrices.input_cache_read,
    cacheWrite: wirePrices.input_cache_write,
    cacheWrite1h: wirePrices.input_cache_write_1h,
    reasoning: wirePrices.internal_reasoning,
    imageOutput: wirePrices.image_output,
    webSearch: wirePrices.web_search,
  };
  // Undefined values are omitted, because a tier is spread over the base prices and would overwrite them.
  return Object.fromEntries(Object.entries(prices).filter(([, value]) => value !== undefined));
}

export function normalizePricing(wirePricing: WirePricing): Pricing {
  const tiers = wirePricing.overrides?.map((override) => ({
    abovePromptTokens: override.min_prompt_tokens,
    utcStart: override.utc_start,
    utcEnd: override.utc_end,
    utcDays: override.utc_days?.map((day) => WEEKDAYS.indexOf(day)),
    prices: normalizePrices(override),
  }));
  return { ...normalizePrices(wirePricing), tiers };
}

/**
 * Returns the total cost of a request. With BYOK, `costUsd` is only OpenRouter's fee; otherwise it already includes
 * `upstreamCostUsd`.
 */
function computeTotalCostUsd(
  costUsd: number,
  isByok: boolean | undefined,
  upstreamCostUsd: number | undefined,
): number {
  return isByok ? costUsd + (upstreamCostUsd ?? 0) : costUsd;
}

export function normalizeUsage(usage: WireUsage): UsageEvent {
  const upstreamCostUsd = usage.cost_details?.upstream_inference_cost;
  // Without the upstream cost, a BYOK `cost` is only the fee. It is omitted, so that cost reconciliation fetches the
  // total.
  const lacksUpstreamCost = usage.is_byok && upstreamCostUsd === undefined;
  return {
    type: "usage",
    promptTokens: usage.prompt_tokens,
    completionTokens: usage.completion_tokens,
    totalTokens: usage.total_tokens,
    webSearches: usage.server_tool_use_details?.web_search_requests,
    reasoningTokens: usage.completion_tokens_details?.reasoning_tokens,
    cachedTokens: usage.prompt_tokens_details?.cached_tokens,
    cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens,
    cost:
      usage.cost === undefined || lacksUpstreamCost
        ? undefined
        : computeTotalCostUsd(usage.cost, usage.is_byok, upstreamCostUsd),
  };
}

export function normalizeReportedCost(generationCost: WireGenerationCost): ReportedCost {
  return {
    costUsd: computeTotalCostUsd(
      generationCost.total_cost,
      generationCost.is_byok,
      generationCost.upstream_inference_cost,
    ),
    host: generationCost.provider_name,
    tokens: {
      promptTokens: generationCost.native_tokens_prompt,
      completionTokens: generationCost.native_tokens_completion,
      reasoningTokens: generationCost.native_tokens_reasoning,
      cachedTokens: generationCost.native_tokens_cached,
    },
  };
}
