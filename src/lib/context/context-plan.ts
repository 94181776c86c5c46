import { sumContextSizes, type ContextSizes } from "@/protocol/context";
import { estimateTokens, MIN_ANSWER_TOKENS, TEMPLATE_TOKENS, TOKENS_PER_MESSAGE } from "@/protocol/token-estimate";
import type { FileAllocation } from "./file-allocator";
import type { ContextInput, HistoryMessage } from "./types";

/**
 * Converts `windowTokens` to estimated tokens. A `ratio` below 1 does not increase the result, because the next message
 * may use a script for which the model counts more tokens.
 */
export const getUsableTokens = (windowTokens: number, calibrationRatio: number) =>
  Math.floor((windowTokens * 0.98 - TEMPLATE_TOKENS) / Math.max(1, calibrationRatio));

/** Returns the estimated tokens of `text` as a message of its own, or 0 if it is empty. */
export const measureText = (text: string) => (text ? estimateTokens(text) + TOKENS_PER_MESSAGE : 0);

export interface RecentMessage extends Omit<HistoryMessage, "tokens" | "ancestorTextTokens"> {
  /** The formatted date on which the prompt was answered. Undefined for an answer. */
  date?: string;
}

/** Holds the content selected for one request so far, and the remaining token budget. */
export class ContextPlan {
  readonly sizes: ContextSizes = {
    instructions: 0,
    memory: 0,
    summary: 0,
    pinned: 0,
    recent: 0,
    recalled: 0,
    files: 0,
    prompt: 0,
  };
  readonly usableTokens: number;
  /** `usableTokens` minus the tokens reserved for the answer. */
  readonly limitTokens: number;
  /** Extra reserved tokens, because some hosts count more tokens for PDFs than `sizes` does. */
  headroomTokens = 0;
  promptFiles: FileAllocation[] = [];
  projectFiles: FileAllocation[] = [];
  /** File allocations by message id. */
  readonly branchFiles = new Map<string, FileAllocation[]>();
  /** The token cost of each included pinned message, by message id. */
  readonly pinTokens = new Map<string, number>();
  /** The contiguous messages before the prompt that are included in full, newest first. */
  readonly recentMessages: RecentMessage[] = [];

  private readonly promptDepth: number;

  constructor({ windowTokens, ratio, answerTokens, prompt }: ContextInput) {
    this.promptDepth = prompt.depth;
    this.usableTokens = getUsableTokens(windowTokens, ratio);
    // In a small context window, reserving all of `answerTokens` would leave no tokens for history.
    const reservedAnswerTokens = Math.max(MIN_ANSWER_TOKENS, Math.floor(this.usableTokens / 4));
    this.limitTokens = this.usableTokens - Math.min(answerTokens, reservedAnswerTokens);
  }

  /** The depth of the oldest of `recentMessages`, or of the prompt. */
  get firstDepth(): number {
    return this.recentMessages.at(-1)?.depth ?? this.promptDepth;
  }

  get totalTokens(): number {
    return sumContextSizes(this.sizes);
  }

  get availableTokens(): number {
    return this.limitTokens - this.totalTokens - this.headroomTokens;
  }

  /** Adds `tokens` to `part` and returns true, or returns false if they exceed `availableTokens`. */
  tryAdd(part: keyof ContextSizes, tokens: number): boolean {
    if (tokens > this.availableTokens) return false;
    this.sizes[part] += tokens;
    return true;
  }
}
