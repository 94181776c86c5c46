import { create } from "zustand";
import type { Generation } from "@/protocol/generation";
import type { ChatStreamEvent } from "@/protocol/stream-events";
import { ApiError, createNetworkError } from "../api/http-client";
import { readEvents } from "../api/event-stream";
import { retryWithBackoff } from "../api/retry";
import { showErrorToast } from "../api/error-reporting";
import { updateMessage } from "../stores/conversation-store";
import {
  removeStreamState,
  applyStreamEvent,
  EMPTY_STREAM_STATE,
  useStreamStates,
  type StreamState,
} from "../stores/stream-store";

interface SubscriptionOptions {
  conversationId: string;
  /** Ids of the answers to subscribe to. The answers of a comparison share one stream. */
  answerIds: string[];
  /**
   * The billable request that starts the generations. It is repeated until the server confirms it, and is idempotent,
   * so it is billed once.
   */
  initialRequest?: { path: string; body: object; onConfirmed: (revision: number) => void };
}

/** The last generation that finished while this page was subscribed to it. Used for the screen reader announcement. */
export const useLastFinishedGeneration = create<{ generation: Generation | null }>(() => ({ generation: null }));

const abortControllerByAnswerId = new Map<string, AbortController>();

/** Ids of answers whose events made a handler throw. Subscribing again would replay the same events and throw again. */
const failedStreamIds = new Set<string>();

export const hasStreamHandlerFailed = (answerId: string) => failedStreamIds.has(answerId);

export const listSubscribedAnswerIds = () => [...abortControllerByAnswerId.keys()];

/** Closes the stream of `answerId`, which also unsubscribes from all answers that share that stream. */
export function unsubscribeFromAnswer(answerId: string): void {
  const abortController = abortControllerByAnswerId.get(answerId);
  abortController?.abort();
  for (const [id, candidateController] of abortControllerByAnswerId)
    if (candidateController === abortController) abortControllerByAnswerId.delete(id);
}

/**
 * Streams the events of `answerIds` into the stores, reconnecting until all generations end. Rejects if the server
 * rejects the request.
 */
export async function subscribeToAnswers({
  conversationId,
  answerIds,
  initialRequest,
}: SubscriptionOptions): Promise<void> {
  answerIds.forEach(unsubscribeFromAnswer);
  const abortController = new AbortController();
  const { signal } = abortController;
  for (const id of answerIds) abortControllerByAnswerId.set(id, abortController);
  const removeSubscription = (id: string) => {
    if (abortControllerByAnswerId.get(id) === abortController) abortControllerByAnswerId.delete(id);
  };
  const streamStateById = new Map(answerIds.map((id) => [id, EMPTY_STREAM_STATE]));
  let unconfirmedRequest = initialRequest;

  const finalizeAnswer = (id: string, { text, files }: StreamState, generation: Generation) => {
    streamStateById.delete(id);
    removeSubscription(id);
    updateMessage(conversationId, id, { text, generation, ...(files.length > 0 && { files }) });
    removeStreamState(id);
    useLastFinishedGeneration.setState({ generation });
  };

  const createEventHandler = () => {
    // A single-answer stream includes `generationId` only in its first event.
    let id = "";
    return (events: ChatStreamEvent[]) => {
      for (const event of events) {
        id = event.generationId ?? id;
        const streamState = applyStreamEvent(streamStateById.get(id) ?? EMPTY_STREAM_STATE, event);
        streamStateById.set(id, streamState);
        if (event.type === "generation.end" || event.type === "generation.error")
          finalizeAnswer(id, streamState, event.generation);
        if (event.type !== "generation.start") continue;
        unconfirmedRequest?.onConfirmed(event.revision);
        unconfirmedRequest = undefined;
      }
      // After a reconnect, the displayed text is retained until the replay has produced content to replace it.
      const nonEmptyStates = [...streamStateById].filter(([, streamState]) => streamState !== EMPTY_STREAM_STATE);
      if (nonEmptyStates.length > 0) useStreamStates.setState(Object.fromEntries(nonEmptyStates));
    };
  };

  try {
    await retryWithBackoff(async () => {
      const [firstId, ...remainingIds] = streamStateById.keys();
      if (!firstId) return;
      const path = `/api/generations/${firstId}/events${remainingIds.length > 0 ? `?with=${remainingIds.join()}` : ""}`;
      await readEvents(
        unconfirmedRequest?.path ?? path,
        { body: unconfirmedRequest?.body, signal },
        createEventHandler(),
      );
      if (streamStateById.size > 0) throw createNetworkError();
    }, signal);
  } catch (error) {
    if (!(error instanceof ApiError)) {
      for (const id of answerIds) failedStreamIds.add(id);
      showErrorToast(error);
    }
    throw error;
  } finally {
    answerIds.forEach(removeSubscription);
  }
}
