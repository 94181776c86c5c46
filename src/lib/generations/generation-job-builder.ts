import { getBackendPolicy } from "@/protocol/backend-policy";
import { MIN_REASONING_TOKENS, getShortModelName } from "@/protocol/models";
import type { ContextService } from "../context/context-service";
import { AppError } from "../core/errors";
import type { GenerationRequest } from "../gateway/types";
import type { MeteredCall } from "../model-client/metered-model-client";
import type { BudgetService } from "../usage/budget-service";
import type { NewGeneration } from "./new-generation";

export type GenerationJob = Omit<MeteredCall, "request"> & { request: Omit<GenerationRequest, "signal"> };

const MIN_CACHEABLE_PROMPT_TOKENS = 1024;
// A budget note is added only if the budget lowers `maxTokens` below 4,000, because answers rarely reach that length.
const BUDGET_NOTE_THRESHOLD_TOKENS = 4000;

/** Builds the model request of a generation, within the context window and the remaining budget. */
export class GenerationJobBuilder {
  constructor(private readonly deps: { contextService: ContextService; budgetService: BudgetService }) {}

  /** Throws an `AppError` if the prompt of `newGeneration` does not fit in one request. */
  assertPromptFits(newGeneration: NewGeneration): void {
    this.deps.contextService.compileToSend(newGeneration);
  }

  /**
   * Returns the job and the notes for its answer. Its budget is not reserved, so the job must start before the next
   * `await`.
   */
  build(newGeneration: NewGeneration): { job: GenerationJob; notes: string[] } {
    const { contextService, budgetService } = this.deps;
    const { conversationId, answerId, initialText } = newGeneration;
    const { model, routing, parameters } = newGeneration.selection;
    const { turns, promptTokens, notes, ...context } = contextService.compileToSend(newGeneration);
    if (initialText && turns.at(-2)?.role !== "assistant") {
      throw new AppError(
        "CONTEXT_TOO_LARGE",
        `The answer so far is more than ${getShortModelName(model)} can be sent. Regenerate it, or pick a model with a larger window.`,
      );
    }
    const maxTokens = budgetService.computeAffordableMaxTokens(
      model,
      promptTokens,
      { ...parameters, messages: turns, maxTokens: context.maxTokens },
      newGeneration.concurrentGenerationCount,
    );
    if (maxTokens < Math.min(context.maxTokens, BUDGET_NOTE_THRESHOLD_TOKENS))
      notes.push(`The budget left room for ${maxTokens.toLocaleString("en")} tokens of answer.`);
    const usesReasoning = (parameters.effort ?? "none") !== "none";
    if (usesReasoning && getBackendPolicy(model).hasReasoningMinimum && maxTokens <= MIN_REASONING_TOKENS)
      notes.push(
        `The reasoning setting was not sent: it needs a longest answer above ${MIN_REASONING_TOKENS.toLocaleString("en")} tokens.`,
      );
    if (newGeneration.note) notes.unshift(newGeneration.note);
    const cacheOptions = {
      sessionId: conversationId,
      explicit: Boolean(model.pricing?.cacheWrite) && promptTokens >= MIN_CACHEABLE_PROMPT_TOKENS,
    };
    const job: GenerationJob = {
      generationId: answerId,
      conversationId,
      model,
      purpose: "answer",
      estimatedPromptTokens: promptTokens,
      request: { modelId: model.id, messages: turns, maxTokens, routing, caching: cacheOptions, ...parameters },
    };
    return { job, notes };
  }
}
