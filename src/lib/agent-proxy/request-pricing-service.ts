import type { AgentToken } from "@/protocol/agents";
import { getBackendPolicy } from "@/protocol/backend-policy";
import { getNumberAtPath } from "@/protocol/json";
import { canGenerateImages, type ModelDefinition, getWindowTokens } from "@/protocol/models";
import { TEMPLATE_TOKENS } from "@/protocol/token-estimate";
import type { ModelCatalog } from "../catalog/model-catalog";
import {
  buildSearchOverrides,
  CACHE_MARKER_OVERRIDES,
  findReasoningBudgetTokens,
  findSearch,
  findUnpricedFeature,
  isSearchOptional,
  listFallbackModelIds,
  listTools,
  usesOcr,
} from "../openrouter";
import type { Admission, BudgetService } from "../usage/budget-service";
import { createUnpricedError } from "../usage/budget-errors";
import { type CostFactors, getMaxOutputTokens } from "../usage/cost-limit";
import type { ApiFormat } from "../api-formats/api-format";
import type { RequestBody } from "../api-formats/request-body";
import type { PromptMeasurement, PromptMeasurer } from "./prompt-measurement";
import { MAX_MODEL_NAME_CHARACTERS } from "./requested-model";

/** The cost inputs of a request. Retains no reference to the parsed body. */
export interface PricedRequest {
  factors: CostFactors;
  /** Estimated prompt size, used until upstream reports a token count. */
  estimatedPromptTokens: number;
  /** Equal to `factors.maxTokens` if the client set a limit, which is never lowered. */
  minOutputTokens: number;
  hasOutputLimit: boolean;
  unpricedFeature?: string;
  /** True if the request has other tools and `tool_choice` forces none, so the search tool can be removed. */
  isSearchOptional: boolean;
  needsCacheMarker: boolean;
}

// Allowance for the system prompt that hosts add to describe tool use.
const TOOL_PREAMBLE_TOKENS = 1000;
// For a request without an output limit, `MIN_UNSET_OUTPUT_TOKENS` is the minimum limit to assign. The search count is
// lowered before the limit falls below `PREFERRED_OUTPUT_TOKENS`.
const MIN_UNSET_OUTPUT_TOKENS = 8192;
const PREFERRED_OUTPUT_TOKENS = 32_768;
// The search count and an unset output limit are lowered until the available balance covers `CONCURRENT_REQUEST_COUNT`
// requests of the same cost.
const CONCURRENT_REQUEST_COUNT = 2;

const PROMPT_KEYS = ["messages", "system", "instructions", "input"];

/** Returns the members of `body` except the large `PROMPT_KEYS`. `input` is included only if it declares tools. */
function parseOptions(body: RequestBody): Record<string, unknown> {
  const isOption = (key: string) =>
    !PROMPT_KEYS.includes(key) || (key === "input" && body.getMemberSource(key).includes('"additional_tools"'));
  return Object.fromEntries(body.listKeys().flatMap((key) => (isOption(key) ? [[key, body.parseMember(key)]] : [])));
}

/**
 * Returns true if `prompt` has no cache marker and the model charges extra for cache writes. Such a model may cache
 * only on request; other models cache automatically.
 */
const needsCacheMarker = ({ pricing }: ModelDefinition, prompt: PromptMeasurement) =>
  prompt.cacheLifetimes.size === 0 && (pricing?.cacheWrite ?? 0) > (pricing?.prompt ?? Infinity);

/**
 * Bounds the cost of a request in a vendor's format, and derives the request members that enforce that bound upstream.
 */
export class RequestPricingService {
  constructor(
    private readonly dependencies: { catalog: ModelCatalog; budgetService: BudgetService; measurer: PromptMeasurer },
  ) {}

  async priceRequest(body: RequestBody, format: ApiFormat, model: ModelDefinition): Promise<PricedRequest> {
    const request = parseOptions(body);
    const { catalog, measurer } = this.dependencies;
    const { isBilled, hasRouting, allowsWebSearch } = getBackendPolicy(model);
    const prompt = await measurer.measurePrompt(body, { shouldReadDocuments: isBilled });
    const fallbackIds = hasRouting ? listFallbackModelIds(request) : [];
    const unknownFallbackId = fallbackIds.find((id) => !catalog.get(id)?.pricing);
    const models = [model, ...fallbackIds.flatMap((id) => catalog.get(id) ?? [])];
    const toolPreambleTokens = listTools(request).length > 0 ? TOOL_PREAMBLE_TOKENS : 0;
    const estimatedPromptTokens = prompt.tokens + TEMPLATE_TOKENS + toolPreambleTokens;
    const windowTokens = Math.max(...models.map((candidate) => candidate.contextLength ?? getWindowTokens(candidate)));
    const isOcr = usesOcr(request, models);

    const outputLimitTokens = Math.max(0, ...format.limitKeys.map((key) => getNumberAtPath(request, key) ?? 0));
    const unpricedFeatures = [
      unknownFallbackId !== undefined &&
        `The fallback model "${unknownFallbackId.slice(0, MAX_MODEL_NAME_CHARACTERS)}"`,
      isOcr && prompt.hasUnmeasuredDocument && "OCR of a PDF whose pages cannot be counted",
      findUnpricedFeature(request, prompt),
    ];
    return {
      factors: {
        models,
        promptTokens: Math.max(estimatedPromptTokens, prompt.hasUnmeasuredDocument ? windowTokens : 0),
        maxTokens: outputLimitTokens || Math.max(...models.map(getMaxOutputTokens)),
        choiceCount: getNumberAtPath(request, "n") || 1,
        search: allowsWebSearch ? findSearch(request, models) : undefined,
        generatesImages: models.some(canGenerateImages),
        imageCount: prompt.imageCount,
        ocrPageCount: isOcr ? prompt.pdfPageCount : 0,
        hasOneHourCache: prompt.cacheLifetimes.has("1h"),
      },
      estimatedPromptTokens,
      minOutputTokens: outputLimitTokens || MIN_UNSET_OUTPUT_TOKENS + (findReasoningBudgetTokens(request) ?? 0),
      hasOutputLimit: outputLimitTokens > 0,
      unpricedFeature: isBilled ? unpricedFeatures.find((feature) => typeof feature === "string") : undefined,
      isSearchOptional: isSearchOptional(request),
      needsCacheMarker: needsCacheMarker(model, prompt),
    };
  }

  /** Throws BUDGET_EXCEEDED if a cap applies and the request cannot be bounded within it. */
  admitRequest(pricedRequest: PricedRequest, token: AgentToken | undefined, minPriceFactor?: number): Admission {
    const { budgetService } = this.dependencies;
    const { factors, minOutputTokens, unpricedFeature } = pricedRequest;
    if (unpricedFeature && budgetService.getAvailableUsd(token) < Infinity) throw createUnpricedError(unpricedFeature);
    return budgetService.admitRequest(
      { ...factors, search: this.selectSearch(pricedRequest, token) },
      { token, minOutputTokens, concurrentRequestCount: CONCURRENT_REQUEST_COUNT, minPriceFactor },
    );
  }

  /** Returns the members to set in `body`, except the model and the routing. */
  buildOverrides(body: RequestBody, format: ApiFormat, pricedRequest: PricedRequest, admission: Admission) {
    const { factors, limits } = admission;
    const overrides: Record<string, unknown> = { ...(pricedRequest.needsCacheMarker && CACHE_MARKER_OVERRIDES) };
    if (!limits.priceCeiling) return overrides;
    const [limitKey] = format.limitKeys;
    // The catalog's maximum output length applies to only one host, so the reserved limit is always sent.
    if (limitKey && !pricedRequest.hasOutputLimit) {
      // Upstream rejects an output limit that, added to the prompt, exceeds the context window.
      const remainingWindowTokens =
        Math.min(...factors.models.map(getWindowTokens)) - pricedRequest.estimatedPromptTokens;
      overrides[limitKey] = Math.min(factors.maxTokens, Math.max(remainingWindowTokens, pricedRequest.minOutputTokens));
    }
    return pricedRequest.factors.search
      ? { ...overrides, ...buildSearchOverrides(parseOptions(body), factors.search, limits.searchLoopLimitUsd) }
      : overrides;
  }

  /**
   * Returns the search with the highest `count` that the balance covers, or undefined if the search is optional and
   * even one search exceeds the balance.
   */
  private selectSearch(pricedRequest: PricedRequest, token: AgentToken | undefined) {
    const { factors, minOutputTokens } = pricedRequest;
    const { search } = factors;
    if (!search || search.mode === "once") return search;
    const availableUsd = this.dependencies.budgetService.getAvailableUsd(token);
    const computeCostUsd = (count: number, outputTokens: number) => {
      const limitedFactors = {
        ...factors,
        maxTokens: Math.min(outputTokens, factors.maxTokens),
        search: { ...search, count },
      };
      return this.dependencies.budgetService.computeReservationUsd(limitedFactors, availableUsd);
    };
    const preferredTokens = Math.max(minOutputTokens, PREFERRED_OUTPUT_TOKENS);
    let { count } = search;
    while (count > 1 && computeCostUsd(count, preferredTokens) > availableUsd / CONCURRENT_REQUEST_COUNT) count--;
    return pricedRequest.isSearchOptional && computeCostUsd(count, minOutputTokens) > availableUsd
      ? undefined
      : { ...search, count };
  }
}
