/** USD per token, except `request` (per call) and `image` (per image). A missing price is unknown, not zero. */
export interface Prices {
  prompt?: number;
  completion?: number;
  image?: number;
  request?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Price per token of a cache write with a one-hour TTL. */
  cacheWrite1h?: number;
  reasoning?: number;
  /** Price per output token of a generated image. */
  imageOutput?: number;
  /** Price per web search. */
  webSearch?: number;
}

/** Prices that override the base prices when all of the tier's conditions are met. */
export interface PriceTier {
  abovePromptTokens?: number;
  /** `utcStart` and `utcEnd` are HHMM in UTC. The end is exclusive, and the interval may wrap past midnight. */
  utcStart?: number;
  utcEnd?: number;
  /** Days of the week in UTC, where 0 is Sunday. */
  utcDays?: number[];
  prices: Prices;
}

export interface Pricing extends Prices {
  tiers?: PriceTier[];
}

export interface ModelDefinition {
  /** Opaque id, sent upstream exactly as the gateway listed it. */
  id: string;
  name: string;
  provider?: string;
  description?: string;
  contextLength?: number;
  /** Context window of the primary host, set only if it is smaller than `contextLength`. */
  assuredContextLength?: number;
  maxOutputTokens?: number;
  pricing?: Pricing;
  free: boolean;
  /** True if the model runs on the owner's machine, in Ollama. */
  local?: boolean;
  capabilities: {
    text: boolean;
    vision: boolean;
    reasoning: boolean;
    tools: boolean;
    structuredOutput: boolean;
    files: boolean;
    imageOutput: boolean;
  };
  /**
   * Supported reasoning efforts in ascending order. Includes "none" if reasoning can be disabled, and "on" if it can be
   * enabled but has no levels.
   */
  efforts?: string[];
  metadata: {
    architecture?: string;
    tokenizer?: string;
    /** The permanent, often dated model id that responses may report. */
    canonicalId?: string;
    listedAt?: number;
    expiresOn?: string;
    parameters?: string[];
  };
}

/** The owner's preferences for a model. They are retained after the model is removed from the catalog. */
export interface ModelPreferences {
  modelId: string;
  favorite: boolean;
  pinned: boolean;
  allowDataCollection: boolean;
  lastUsedAt: number | null;
}

export interface CatalogSyncStatus {
  /** Time at which the catalog was last replaced, or null if it never was. */
  syncedAt: number | null;
  /** Error message of the latest sync, or null if it succeeded. */
  failure: string | null;
}

// Used if a catalog entry has no context length. It is small enough for any listed model.
const FALLBACK_WINDOW_TOKENS = 8192;

export function getWindowTokens(model: ModelDefinition): number {
  return model.assuredContextLength ?? model.contextLength ?? FALLBACK_WINDOW_TOKENS;
}

/** Claude rejects a request with reasoning unless `max_tokens` exceeds this value (1,024). */
export const MIN_REASONING_TOKENS = 1024;

/**
 * Returns the entry of `efforts` that corresponds to `effort`, which may have been chosen for another model, or
 * undefined if there is none.
 */
export function resolveEffort({ efforts = [] }: Pick<ModelDefinition, "efforts">, effort?: string): string | undefined {
  if (effort === undefined || efforts.includes(effort)) return effort;
  if (effort === "none") return undefined;
  const equivalentEffort = effort === "on" ? "medium" : "on";
  return efforts.includes(equivalentEffort) ? equivalentEffort : undefined;
}

/** Returns `name` without its "Provider: " prefix, for views that show the provider separately. */
export function getShortModelName({ name, provider }: { name: string; provider?: string | null }): string {
  const prefix = `${provider}: `;
  return name.startsWith(prefix) ? name.slice(prefix.length) : name;
}

/**
 * Returns true if the model generates images. Excludes routers, which list the output modalities of all models and have
 * no prompt price.
 */
export const canGenerateImages = ({ capabilities, pricing }: ModelDefinition) =>
  capabilities.imageOutput && !(pricing && pricing.prompt === undefined);

/** Returns the provider from a catalog `name` of the form "Provider: Model", or undefined. */
export const parseProviderName = (name: string) => /^(.*?): /.exec(name)?.[1];
