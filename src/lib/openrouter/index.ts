export { createOpenRouterBackend } from "./backend";
export { normalizeErrorBody } from "./errors";
export { CACHE_MARKER_OVERRIDES, findReasoningBudgetTokens, listFallbackModelIds, usesOcr } from "./forwarded-options";
export { buildSearchOverrides, findSearch, isSearchOptional, listTools } from "./forwarded-search";
export { findClientPriceCeiling } from "./forwarding-gateway";
export { findHostExclusion } from "./host-exclusion";
export { findUnpricedFeature } from "./unpriced-features";
