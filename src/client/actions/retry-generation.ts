import type { Message } from "@/protocol/conversation";
import { updateDraft } from "../stores/draft-store";
import type { ModelReference } from "../stores/model-store";
import { openPicker } from "../stores/model-picker-store";
import { getNextRequest } from "../stores/next-request-selectors";
import { continueAnswer, regenerateAnswer } from "./request-answer";

type GenerateAnswer = (conversationId: string, message: Message, model: ModelReference) => void;

export function retryWithAnotherModel(
  conversationId: string,
  message: Message,
  generateAnswer: GenerateAnswer = regenerateAnswer,
): void {
  openPicker({
    title: "Pick a model to answer",
    currentId: message.generation?.modelId,
    onPick: (model) => generateAnswer(conversationId, message, model),
  });
}

/**
 * Calls `generateAnswer` with the model selected in the draft, or else the model of `message`. Opens the model picker
 * if neither is available.
 */
export function retryGeneration(
  conversationId: string,
  message: Message,
  generateAnswer: GenerateAnswer = regenerateAnswer,
): void {
  const [model] = getNextRequest(conversationId, message).models;
  if (!model) return retryWithAnotherModel(conversationId, message, generateAnswer);
  generateAnswer(conversationId, message, model);
  updateDraft(conversationId, { modelId: undefined });
}

export const requestContinuation = (conversationId: string, answer: Message) =>
  retryGeneration(conversationId, answer, continueAnswer);
