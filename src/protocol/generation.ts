import type { ErrorDetails } from "./errors";
import type { ImportSource } from "./import-export";
import type { Cost, TokenCounts } from "./money";

export const GENERATION_STATUSES = ["queued", "starting", "streaming", "completed", "cancelled", "failed"] as const;
export type GenerationStatus = (typeof GENERATION_STATUSES)[number];

const STATUS_TRANSITIONS: Record<GenerationStatus, readonly GenerationStatus[]> = {
  queued: ["starting", "cancelled", "failed"],
  starting: ["streaming", "cancelled", "failed"],
  streaming: ["completed", "cancelled", "failed"],
  completed: [],
  cancelled: [],
  failed: [],
};

export const canTransition = (from: GenerationStatus, to: GenerationStatus) => STATUS_TRANSITIONS[from].includes(to);
export const isRunning = (status: GenerationStatus) => STATUS_TRANSITIONS[status].length > 0;

export type FinishReason = "stop" | "length" | "tool_calls";

export interface Citation {
  url: string;
  title: string;
}

/** Metadata of the model request that produced an answer. `id` is also the id of the assistant message. */
export interface Generation {
  id: string;
  status: GenerationStatus;
  /** The model at the time of the request. It may since have been removed from the catalog. */
  modelId: string;
  modelName: string;
  provider: string | null;
  modelAvailable: boolean;
  importedFrom?: ImportSource | null;
  /** The model id that upstream reported. It differs from `modelId` for a router, an alias or a dated model name. */
  servedModelId: string | null;
  /** Set only if `servedModelId` is a different model, not a dated name of the requested model. */
  servedModelName: string | null;
  host: string | null;
  finishReason: FinishReason | null;
  error: ErrorDetails | null;
  hasReasoning: boolean;
  reasoningMs: number | null;
  firstTokenMs: number | null;
  durationMs: number | null;
  citations: Citation[];
  /** Notes on the content that was omitted from the request, with the reasons. */
  notes: string[];
  tokens: TokenCounts;
  cost: Cost;
}
