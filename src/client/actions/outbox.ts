import type { ErrorDetails } from "@/protocol/errors";
import { ROUTES } from "@/protocol/routes";
import { createNetworkError } from "../api/http-client";
import { defineMutationKind } from "../api/mutation-queue";
import { importWithRetry } from "../api/retry";
import { navigate } from "../routing/navigation";
import { getOpenConversationId } from "../routing/routes";
import { createDurableStorage } from "../storage/durable-storage";
import {
  confirmOptimisticMessages,
  findLoadedConversation,
  isDeletedOnServer,
  loadMessagePage,
  useLoadedConversations,
} from "../stores/conversation-store";
import { NEW_CONVERSATION_KEY } from "../stores/draft-store";
import { buildOptimisticMessages } from "../stores/optimistic-messages";
import { markOptionsSaved } from "../stores/options-store";
import { hasPendingStop, outboxEntryMapper, useOutbox, type OutboxEntry } from "../stores/outbox-store";
import { useRejections } from "../stores/rejection-store";
import { hasStreamHandlerFailed, subscribeToAnswers, unsubscribeFromAnswer } from "./generation-streams";

const isStopped = ({ answers }: OutboxEntry) => answers.some(({ id }) => hasPendingStop(id));
const isConversationMissing = (id: string) => useLoadedConversations.getState().isMissingById[id];

export const outboxMutations = defineMutationKind<OutboxEntry>({
  storage: createDurableStorage("outbox.v2", outboxEntryMapper),
  store: useOutbox,
  isBlocked: isStopped,
  send: sendEntry,
  onRejected: (entry, { details }) => removeAndRestorePrompt(entry, details),
  async onRemovedInOtherTab({ conversationId, createsConversation }) {
    await loadMessagePage(conversationId);
    if (createsConversation && isConversationMissing(conversationId)) redirectFromMissingConversation(conversationId);
  },
});

export function enqueueOutboxEntry(entry: OutboxEntry): void {
  useRejections.setState({ [entry.conversationId]: undefined, [NEW_CONVERSATION_KEY]: undefined });
  void outboxMutations.enqueue(entry);
}

/**
 * Sends the request of `entry`, and removes `entry` from the outbox at the first response event. The rest of the
 * response streams `entry.answers`.
 */
async function sendEntry(entry: OutboxEntry, signal: AbortSignal): Promise<void> {
  const { id, conversationId, answers, path, body } = entry;
  let isConfirmed = false;
  // Assigning `onabort` replaces an earlier attempt's handler, which would close the stream after this attempt is
  // confirmed.
  signal.onabort = () => isConfirmed || unsubscribeFromAnswer(id);
  const onConfirmed = (revision: number) => {
    isConfirmed = true;
    const confirmedPath = findLoadedConversation(conversationId)?.path ?? [];
    confirmOptimisticMessages(conversationId, buildOptimisticMessages(entry, confirmedPath), revision);
    if (body.optionChanges) markOptionsSaved(conversationId, body.optionChanges, revision);
    void outboxMutations.remove(id);
  };
  try {
    const answerIds = answers.map((answer) => answer.id);
    if (!hasStreamHandlerFailed(id))
      await subscribeToAnswers({ conversationId, answerIds, initialRequest: { path, body, onConfirmed } });
    if (isConfirmed) return;
    throw createNetworkError(new Error(`The stream of answer ${id} was closed before its first event.`));
  } catch (error) {
    // After a handler failure, the server has accepted the request although this page could not read the response.
    // Restoring the draft could lead to a second billed request.
    if (!isConfirmed && !hasStreamHandlerFailed(id)) throw error;
    await loadMessagePage(conversationId);
  }
}

function redirectFromMissingConversation(conversationId: string): void {
  if (getOpenConversationId() === conversationId) navigate(ROUTES.home.build(), { replace: true });
}

/**
 * Removes a stopped or rejected `entry` from the outbox, and restores its prompt to the draft. `errorDetails` describes
 * the rejection.
 */
export async function removeAndRestorePrompt(entry: OutboxEntry, errorDetails?: ErrorDetails): Promise<void> {
  const { id, conversationId, createsConversation } = entry;
  const restoreModule = await importWithRetry(() => import("./restore-prompt"));
  const isDeleted =
    (errorDetails?.code === "GONE" || errorDetails?.code === "NOT_FOUND") && (await isDeletedOnServer(conversationId));
  // Every tab sends the stored entries and receives the same rejection, so the shared draft is restored only if
  // `isFirstTab` is true.
  await outboxMutations.removeExclusively(id, (isFirstTab) => {
    const isMissing = createsConversation || isDeleted || isConversationMissing(conversationId);
    const draftKey = isMissing ? NEW_CONVERSATION_KEY : conversationId;
    if (isFirstTab) restoreModule?.restoreUnsentContent(entry, draftKey);
    restoreModule?.showRejectionNotice(entry, draftKey, isStopped(entry) ? undefined : errorDetails);
    if (isMissing) redirectFromMissingConversation(conversationId);
  });
}

/** Removes and returns the entries of `conversationId`. */
export function discardOutboxEntries(conversationId: string): OutboxEntry[] {
  const entries = useOutbox.getState().entries.filter((entry) => entry.conversationId === conversationId);
  for (const { id } of entries) void outboxMutations.remove(id);
  return entries;
}
