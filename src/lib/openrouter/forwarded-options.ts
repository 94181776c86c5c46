// Reads and writes the members of a forwarded request that affect its cost at OpenRouter.
import { getArrayAtPath, getNumberAtPath, getStringAtPath } from "@/protocol/json";
import type { ModelDefinition } from "@/protocol/models";
import { EPHEMERAL_CACHE_CONTROL } from "./request";

/** Enables prompt caching for a request that has no cache marker. */
export const CACHE_MARKER_OVERRIDES = { cache_control: EPHEMERAL_CACHE_CONTROL };

export const listFallbackModelIds = (request: unknown) => [
  ...getArrayAtPath(request, "models").map((id) => getStringAtPath(id)),
  ...getArrayAtPath(request, "fallbacks").map((fallback) => getStringAtPath(fallback, "model")),
];

export const findReasoningBudgetTokens = (request: unknown) =>
  getNumberAtPath(request, "thinking", "budget_tokens") ?? getNumberAtPath(request, "reasoning", "max_tokens");

/**
 * Returns true if `request` uses OCR, which is billed per page. OCR is upstream's default for a model without file
 * support.
 */
export function usesOcr(request: unknown, models: ModelDefinition[]): boolean {
  const fileParserPlugin = getArrayAtPath(request, "plugins").find(
    (plugin) => getStringAtPath(plugin, "id") === "file-parser",
  );
  const engine = getStringAtPath(fileParserPlugin, "pdf", "engine");
  return engine ? engine === "mistral-ocr" : models.some(({ capabilities }) => !capabilities.files);
}
