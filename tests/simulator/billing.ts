// Host selection, output limits and prices, for all three API formats.
import type { MockResponse } from "./completion";
import { extractMediaParts, measureMediaPart } from "./media";
import { countTokens } from "./request-validation";

export interface Host {
  name: string;
  /** Multiplier for every token price in the catalog. */
  priceFactor: number;
  /** Excluded by `provider.data_collection: "deny"`. */
  collectsData?: boolean;
}

export const STANDARD_HOST: Host = { name: "SimCloud", priceFactor: 1 };
export const PREMIUM_HOST: Host = { name: "PremiumCloud", priceFactor: 3 };

export const SEARCH_FEE_USD = 0.007;
const MAX_SERVER_TOOL_STEPS = 30;
const NATIVE_SEARCH_RESULT_TOKENS = 12_000;
const DEFAULT_RESULT_CHARACTERS = 4000;
const RESULT_CHARACTERS_BY_CONTEXT_SIZE = { low: 5000, medium: 15_000, high: 30_000 };
const PRIORITY_TIER_FACTOR = 2;
const BYOK_FEE_RATE = 0.05;

function getPrices({ pricing }, promptTokens) {
  const tiers = (pricing.overrides ?? []).filter((tier) => promptTokens > tier.min_prompt_tokens);
  return Object.assign({}, pricing, ...tiers);
}

/** Returns the first of `hosts` that `body.provider` allows, or the message of the 404 error if there is none. */
export function selectHost(hosts: Host[], body, model, promptTokens) {
  const prices = getPrices(model, promptTokens);
  const isAffordable = ({ priceFactor }) =>
    ["prompt", "completion"].every(
      (kind) =>
        Number((prices[kind] * priceFactor * 1e6).toFixed(9)) <= Number(body.provider?.max_price?.[kind] ?? Infinity),
    );
  const affordableHosts = hosts.filter(isAffordable);
  if (affordableHosts.length === 0) return { error: "No endpoints found that satisfy the max price for this request" };
  const host = affordableHosts.find(({ collectsData }) => !collectsData || body.provider?.data_collection !== "deny");
  return host ? { host } : { error: "No endpoints found matching your data policy." };
}

/**
 * Truncates `reasoning`, `text` and `remainingText` of `mockResponse`, in that order, at the output token limit of
 * `body`.
 */
export function applyOutputLimit(mockResponse: MockResponse, body, model): MockResponse {
  const maxOutputTokens = body.max_completion_tokens ?? body.max_output_tokens ?? body.max_tokens;
  let remainingTokens = maxOutputTokens ?? model.top_provider?.max_completion_tokens ?? model.context_length;
  if (mockResponse.ignoreOutputLimit) return mockResponse;
  const truncatedResponse = { ...mockResponse };
  for (const field of ["reasoning", "text", "remainingText"]) {
    const text = mockResponse[field] ?? "";
    const tokenCount = countTokens(text);
    if (tokenCount > remainingTokens) {
      let length = 0;
      for (let quarterTokenCount = 0; ; length++) {
        quarterTokenCount += text.charCodeAt(length) < 128 ? 1 : 4;
        if (quarterTokenCount > remainingTokens * 4) break;
      }
      Object.assign(truncatedResponse, { [field]: text.slice(0, length), finishReason: "length", toolCall: undefined });
    }
    remainingTokens = Math.max(0, remainingTokens - tokenCount);
  }
  return truncatedResponse;
}

const findSearchTool = ({ tools }) => tools?.find(({ type }) => /^(openrouter:)?web_search/.test(type));
const findSearchPlugin = ({ plugins }) => plugins?.find(({ id, enabled }) => id === "web" && enabled !== false);
export const requestsWebSearch = (body) => Boolean(findSearchTool(body) ?? findSearchPlugin(body));

/**
 * Returns the count, fee and result tokens of the request's web searches. A model with a `web_search` price searches
 * natively unless another engine is specified. Native search ignores the limits on result size, and honors `max_uses`
 * only if the model has a one-hour cache write price.
 */
function simulateSearches(body, { pricing }, { searchCount }: MockResponse) {
  const tool = findSearchTool(body);
  const options = tool ? { ...tool, ...tool.parameters } : findSearchPlugin(body);
  if (!options) return { count: 0, feeUsd: 0, resultTokens: 0, attemptCount: 0 };
  const isNative = Boolean(pricing.web_search) && ["auto", "native"].includes(options.engine ?? "auto");
  const honorsMaxUses = !isNative || Boolean(pricing.input_cache_write_1h);
  const maxUses = tool || isNative ? (honorsMaxUses && options.max_uses) || MAX_SERVER_TOOL_STEPS : 1;
  const count = Math.min(searchCount ?? 1, maxUses);
  const resultCharacters =
    options.max_characters ??
    RESULT_CHARACTERS_BY_CONTEXT_SIZE[options.search_context_size] ??
    DEFAULT_RESULT_CHARACTERS;
  const resultTokens = isNative ? NATIVE_SEARCH_RESULT_TOKENS : ((options.max_results ?? 5) * resultCharacters) / 4;
  return {
    count,
    feeUsd: count * (isNative ? Number(pricing.web_search) : SEARCH_FEE_USD),
    resultTokens: searchCount === undefined ? 0 : Math.ceil(resultTokens),
    // In OpenRouter's server tool loop, an attempt beyond `max_uses` returns an error result, and the model is called
    // again.
    attemptCount:
      searchCount === undefined || !tool ? 0 : Math.min(searchCount, isNative ? count : MAX_SERVER_TOOL_STEPS),
  };
}

/** Returns the Chat Completions `usage` object of `call`, served by `call.host`, for the given output. */
export function computeUsage(call, model, mockResponse: MockResponse, { completionTokens, reasoningTokens = 0 }) {
  const { body, promptTokens, host } = call;
  const { cachedTokens = 0, writtenTokens = 0 } = call.cache ?? {};
  const searchUsage = simulateSearches(body, model, mockResponse);
  const prices = getPrices(model, promptTokens + searchUsage.resultTokens * searchUsage.count);
  // Each search attempt is a model call whose input is the prompt plus all previous results.
  const maxLoopUsd = body.stop_server_tools_when?.find(({ type }) => type === "max_cost")?.max_cost_in_dollars;
  let loopTokens = 0;
  for (
    let step = 0;
    step < searchUsage.attemptCount && !(loopTokens * prices.prompt * host.priceFactor > maxLoopUsd);
    step++
  )
    loopTokens += promptTokens + Math.min(step, searchUsage.count) * searchUsage.resultTokens;
  const totalPromptTokens = loopTokens + promptTokens + searchUsage.count * searchUsage.resultTokens;
  const oneHourWritePrice = /"ttl":\s*"1h"/.test(call.raw) ? prices.input_cache_write_1h : undefined;
  const isPriority = ["priority", "fast"].includes(body.service_tier) || body.speed === "fast";
  const tokenUsd =
    (totalPromptTokens - cachedTokens - writtenTokens) * prices.prompt +
    cachedTokens * (prices.input_cache_read ?? prices.prompt) +
    writtenTokens * (oneHourWritePrice ?? prices.input_cache_write ?? prices.prompt) +
    completionTokens * prices.completion;
  const ocrUsd = extractMediaParts(body).mediaParts.reduce(
    (sum, part) => sum + measureMediaPart(part, body, model).feeUsd,
    0,
  );
  const costMultiplier = host.priceFactor * (isPriority ? PRIORITY_TIER_FACTOR : 1);
  const totalUsd = Number((tokenUsd * costMultiplier).toFixed(10)) + searchUsage.feeUsd + ocrUsd;
  return {
    prompt_tokens: totalPromptTokens,
    completion_tokens: completionTokens,
    total_tokens: totalPromptTokens + completionTokens,
    prompt_tokens_details: { cached_tokens: cachedTokens, cache_write_tokens: writtenTokens },
    completion_tokens_details: { reasoning_tokens: reasoningTokens },
    cost: mockResponse.byok ? totalUsd * BYOK_FEE_RATE : totalUsd,
    is_byok: Boolean(mockResponse.byok),
    ...(searchUsage.count > 0 && { server_tool_use_details: { web_search_requests: searchUsage.count } }),
    cost_details: { upstream_inference_cost: totalUsd },
  };
}

/** Returns the usage of `call` when the host generates all of `mockResponse`, whether or not the client receives it. */
export function computeFullUsage(call, model, mockResponse: MockResponse) {
  const reasoningTokens = countTokens(mockResponse.reasoning ?? "");
  const completionTokens =
    countTokens((mockResponse.text ?? "") + (mockResponse.remainingText ?? "")) + reasoningTokens;
  return computeUsage(call, model, mockResponse, { completionTokens, reasoningTokens });
}

/** Returns the usage fields of `GET /key` for `charges`, each `{ at, usd, byokUsd }`. Periods are in UTC. */
export function summarizeKeyUsage(charges) {
  const now = new Date();
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  const periodStarts = {
    usage: 0,
    usage_daily: Date.UTC(year, month, day),
    usage_weekly: Date.UTC(year, month, day - ((now.getUTCDay() + 6) % 7)),
    usage_monthly: Date.UTC(year, month),
  };
  const sumChargesSince = (start, field) =>
    charges.reduce((sum, charge) => sum + (charge.at >= start ? charge[field] : 0), 0);
  return Object.fromEntries(
    Object.entries(periodStarts).flatMap(([name, start]) => [
      [name, sumChargesSince(start, "usd")],
      [`byok_${name}`, sumChargesSince(start, "byokUsd")],
    ]),
  );
}
