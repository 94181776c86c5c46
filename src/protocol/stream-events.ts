import type { ErrorDetails } from "./errors";
import type { Attachment } from "./files";
import type { Citation, FinishReason, Generation } from "./generation";
import type { TokenCounts } from "./money";

export type TextDelta = { type: "content.delta"; text: string } | { type: "reasoning.delta"; text: string };

export type ToolEvent =
  | { type: "tool.start"; toolCallId: string; name: string }
  | { type: "tool.delta"; toolCallId: string; argumentsDelta: string };

export type CitationEvent = { type: "citation" } & Citation;
export type UsageEvent = { type: "usage"; cost?: number } & TokenCounts;

/**
 * An event of a generation stream. A subscriber receives `generation.start`, a replay of the existing output, live
 * deltas, and one terminal event. `generation.start` resets the subscriber's buffer, so reconnecting needs no cursor.
 */
export type ChatStreamEvent = { generationId?: string } &
  /** In `generation.start`, `revision` is a revision of the conversation that already includes this answer. */
  (
    | { type: "generation.start"; generationId: string; model: string; messageId: string; revision: number }
    | TextDelta
    | ToolEvent
    | CitationEvent
    | { type: "reasoning.end"; durationMs: number }
    | { type: "image"; file: Attachment }
    | UsageEvent
    | { type: "generation.end"; finishReason: FinishReason | null; generation: Generation }
    | ({ type: "generation.error"; generation: Generation } & ErrorDetails)
  );

/**
 * Interval between SSE keep-alive comments (15 s), which prevent the tunnel and mobile networks from closing an idle
 * stream.
 */
export const PING_INTERVAL_MS = 15_000;
