// Finds the web search in an agent's request, and rewrites it so that its cost stays within the budget reservation.
import { getNumberAtPath, getAtPath, getArrayAtPath, getStringAtPath } from "@/protocol/json";
import type { ModelDefinition } from "@/protocol/models";
import { MAX_SEARCHES } from "@/protocol/prices";
import type { SearchFactors } from "../gateway/types";
import { createLoopLimit, createSearchLimits, SEARCH_PLUGIN_LIMITS } from "./search-limits";

const OPENROUTER_SEARCH_TYPE = "openrouter:web_search";
const ANTHROPIC_SEARCH_TYPE = /^web_search_\d{8}$/;
// Options that select a more expensive kind of search, or override the limit on result size.
const UNBOUNDED_OPTIONS = ["mode", "x_search", "max_characters"];
// Matches the `tool_choice` types that cannot force the search tool. The type is "" if `tool_choice` is a string or
// null.
const UNFORCED_TOOL_CHOICE_TYPE = /^(|auto|any|none)$/;

export const isSearchTool = (tool: unknown) => /^(openrouter:)?web_search/.test(getStringAtPath(tool, "type"));
const isSearchPlugin = (plugin: unknown) =>
  getStringAtPath(plugin, "id") === "web" && getAtPath(plugin, "enabled") !== false;

/** Returns the tools of `request`, including those that the Responses format declares in an input item. */
export const listTools = (request: unknown) =>
  [request, ...getArrayAtPath(request, "input")].flatMap((container) => getArrayAtPath(container, "tools"));

/** Returns true if `request` has other tools and `tool_choice` forces none, so that its search tool can be removed. */
export const isSearchOptional = (request: unknown) =>
  !listTools(request).every(isSearchTool) &&
  UNFORCED_TOOL_CHOICE_TYPE.test(getStringAtPath(request, "tool_choice", "type"));

/**
 * Detects Anthropic models, whose native search is the only one that honors `max_uses`. A model alias has no tokenizer,
 * so it is detected by its prices.
 */
const isAnthropicModel = ({ metadata, pricing }: ModelDefinition) =>
  metadata.tokenizer === "Claude" || pricing?.cacheWrite1h !== undefined;

/** Returns the search mode and maximum search count of `request` after `buildSearchOverrides` is applied. */
export function findSearch(request: unknown, models: ModelDefinition[]): SearchFactors | undefined {
  const tools = listTools(request).filter(isSearchTool);
  if (tools.length === 0)
    return getArrayAtPath(request, "plugins").some(isSearchPlugin) ? { mode: "once", count: 1 } : undefined;
  const isNative =
    models.every(isAnthropicModel) && tools.every((tool) => ANTHROPIC_SEARCH_TYPE.test(getStringAtPath(tool, "type")));
  const maxUseCounts = tools.map(
    (tool) => getNumberAtPath(tool, "max_uses") || getNumberAtPath(tool, "parameters", "max_uses") || Infinity,
  );
  return { mode: isNative ? "native" : "loop", count: Math.ceil(Math.min(MAX_SEARCHES, ...maxUseCounts)) };
}

function mergeLimits(options: unknown, limits: object): object {
  const entries = Object.entries(Object(options)).filter(([name]) => !UNBOUNDED_OPTIONS.includes(name));
  return { ...Object.fromEntries(entries), ...limits };
}

function limitSearchTool(tool: unknown, { mode, count }: SearchFactors): object {
  if (mode === "native") return mergeLimits(tool, { max_uses: count });
  const limits = createSearchLimits(count);
  const type = getStringAtPath(tool, "type");
  if (ANTHROPIC_SEARCH_TYPE.test(type)) {
    // Anthropic's search tool has no `engine` option, so it is replaced with an `OPENROUTER_SEARCH_TYPE` tool.
    const domainFilters = {
      allowed_domains: getAtPath(tool, "allowed_domains") ?? undefined,
      excluded_domains: getAtPath(tool, "blocked_domains") ?? undefined,
    };
    return { type: OPENROUTER_SEARCH_TYPE, parameters: { ...domainFilters, ...limits } };
  }
  const hasParameters = type === OPENROUTER_SEARCH_TYPE || getAtPath(tool, "parameters") !== undefined;
  return mergeLimits(tool, {
    ...(type !== OPENROUTER_SEARCH_TYPE && limits),
    ...(hasParameters && { parameters: mergeLimits(getAtPath(tool, "parameters"), limits) }),
  });
}

/**
 * Returns the members that limit `request` to `search`. If `search` is undefined, the members remove the search tools.
 */
export function buildSearchOverrides(
  request: unknown,
  searchFactors: SearchFactors | undefined,
  loopLimitUsd: number | undefined,
): Record<string, unknown> {
  const hasSearchTool = (container: unknown) => getArrayAtPath(container, "tools").some(isSearchTool);
  const limitTools = (container: unknown) => ({
    tools: getArrayAtPath(container, "tools").flatMap((tool) => {
      if (!isSearchTool(tool)) return [tool];
      return searchFactors ? [limitSearchTool(tool, searchFactors)] : [];
    }),
  });
  const items = getArrayAtPath(request, "input");
  const plugins = getArrayAtPath(request, "plugins");
  // A search tool makes the search plugin redundant, and the reservation covers only one of the two.
  const pluginLimits = searchFactors?.mode === "once" ? SEARCH_PLUGIN_LIMITS : { enabled: false };
  const replacesChosenTool =
    searchFactors?.mode !== "native" &&
    listTools(request).some(
      (tool) =>
        ANTHROPIC_SEARCH_TYPE.test(getStringAtPath(tool, "type")) &&
        getAtPath(tool, "name") === getAtPath(request, "tool_choice", "name"),
    );
  return {
    ...(hasSearchTool(request) && limitTools(request)),
    ...(items.some(hasSearchTool) && {
      input: items.map((item) => (hasSearchTool(item) ? { ...Object(item), ...limitTools(item) } : item)),
    }),
    ...(plugins.some(isSearchPlugin) && {
      plugins: plugins.map((plugin) => (isSearchPlugin(plugin) ? mergeLimits(plugin, pluginLimits) : plugin)),
    }),
    ...(replacesChosenTool && { tool_choice: { type: "auto" } }),
    ...(loopLimitUsd !== undefined && {
      stop_server_tools_when: [...getArrayAtPath(request, "stop_server_tools_when"), createLoopLimit(loopLimitUsd)],
    }),
  };
}
