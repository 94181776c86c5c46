// Parameters that bound the cost of a web search. `engine` is explicit, because most hosts' native engines ignore the
// limits.

export const SEARCH_PLUGIN_LIMITS = { engine: "exa", max_results: 5 };

/** Creates the parameters of the search tool. `search_context_size: "low"` limits each result to 5,000 characters. */
export const createSearchLimits = (searchCount: number) => ({
  ...SEARCH_PLUGIN_LIMITS,
  max_uses: searchCount,
  search_context_size: "low",
});

/**
 * Creates an entry of `stop_server_tools_when`. Without it, each search attempt beyond `max_uses` would still cost a
 * model call.
 */
export const createLoopLimit = (limitUsd: number) => ({ type: "max_cost", max_cost_in_dollars: limitUsd });
