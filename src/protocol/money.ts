export type Cost = { confidence: "reported" | "estimated"; usd: number } | { confidence: "unknown" };

/**
 * A cost total. `estimatedUsd` is the estimated part of `usd`, and `unknownCount` is the number of requests of unknown
 * cost.
 */
export interface Spend {
  usd: number;
  estimatedUsd: number;
  unknownCount: number;
}

export interface TokenCounts {
  promptTokens?: number;
  completionTokens?: number;
  reasoningTokens?: number;
  cachedTokens?: number;
  cacheWriteTokens?: number;
  totalTokens?: number;
  /** Number of web searches. Each has a fee, which is included in the cost. */
  webSearches?: number;
}
