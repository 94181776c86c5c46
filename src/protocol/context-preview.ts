import type { ContextSizes } from "./context";
import type { ErrorDetails } from "./errors";

/** Describes how a file of the branch, the project or the prompt is sent to the model. */
export interface ContextFileStatus {
  id: string;
  name: string;
  /** Id of the message to which the file is attached. Null for a file of the prompt or the project. */
  messageId: string | null;
  /** "text" means that only a PDF's extracted text is sent, without its pages. */
  form: "original" | "text" | "omitted";
  /** Reason why the file is reduced or excluded. Always set if `form` is "omitted". */
  reason?: string;
  /** True if pinning `messageId` would send the file despite `reason`. */
  canKeep: boolean;
}

/** Describes how each message and file on the branch is included in one request. */
export interface ContextReport {
  /** Estimated token count of each entry of `CONTEXT_PARTS`. */
  sizes: ContextSizes;
  /** Every message at this depth or greater is sent in full. */
  firstDepth: number;
  /** Depths less than `firstDepth` whose messages are pinned and sent in full. */
  pinnedDepths: number[];
  /** Summary of the messages at depths 0 to `lastDepth`, or null. */
  summary: { text: string; modelName: string; lastDepth: number } | null;
  /** Excerpts of older messages that share rare words with the prompt. */
  recalled: { depth: number; text: string }[];
  /** The number of messages that are neither sent in full nor summarized. */
  omittedMessageCount: number;
  /** True if the model's context window limits how much history is sent. */
  isWindowLimited: boolean;
  /** Notes that identify the omitted messages and the pinned messages that do not fit, with the cause. */
  messageNotes: string[];
  /** Ordered by origin: project files, branch files, then prompt files. */
  files: ContextFileStatus[];
}

/** The response of `POST /api/context`. `sizes` is scaled by the model's calibration ratio. */
export interface ContextPreview extends ContextReport {
  modelId: string;
  /** Set if the request would be rejected as too large. */
  error?: ErrorDetails;
}
