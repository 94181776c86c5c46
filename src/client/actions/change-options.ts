import type { ConversationOptions } from "@/protocol/context";
import type { Conversation } from "@/protocol/conversation";
import { diffOptions, type OptionChanges } from "@/protocol/options";
import { showErrorToast } from "../api/error-reporting";
import { fetchJson } from "../api/http-client";
import { createMutation, defineMutationKind } from "../api/mutation-queue";
import { createDurableStorage } from "../storage/durable-storage";
import { NEW_CONVERSATION_KEY } from "../stores/draft-store";
import { getNextRequest } from "../stores/next-request-selectors";
import {
  addOptionChanges,
  discardOptionChanges,
  getUnsavedOptionChanges,
  markOptionsSaved,
} from "../stores/options-store";
import { conversationMutationMapper, findLastOutboxEntry } from "../stores/outbox-store";

/**
 * Mutation kind that saves a conversation's pending option changes to the server. The changes are stored in the
 * conversation's draft, so that every tab displays them and a prompt request can include them.
 */
export const optionMutations = defineMutationKind({
  storage: createDurableStorage("options.v2", conversationMutationMapper),
  getLockName: ({ conversationId }) => `options:${conversationId}`,
  // A queued prompt must use the options that were in effect when it was queued.
  isBlocked: ({ conversationId }) => findLastOutboxEntry(conversationId) !== undefined,
  async send({ conversationId }) {
    const optionChanges = getUnsavedOptionChanges(conversationId);
    if (!optionChanges) return;
    const { revision } = await fetchJson<Conversation>(`/api/conversations/${conversationId}`, {
      method: "PATCH",
      body: { optionChanges },
    });
    markOptionsSaved(conversationId, optionChanges, revision);
  },
  onRejected({ conversationId }, error) {
    discardOptionChanges(conversationId);
    if (error.details.code !== "NOT_FOUND") showErrorToast(error);
  },
});

/**
 * Applies `changes` to the draft immediately and queues a request to save them. If `conversationId` is null, the first
 * prompt saves them instead.
 */
export function changeOptions(conversationId: string | null, changes: OptionChanges): void {
  if (Object.keys(changes).length === 0) return;
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  addOptionChanges(draftKey, changes);
  if (draftKey !== NEW_CONVERSATION_KEY)
    void optionMutations.enqueue({ ...createMutation(), conversationId: draftKey });
}

export function transformOptions(
  conversationId: string | null,
  transform: (options: ConversationOptions) => ConversationOptions,
): void {
  const { options } = getNextRequest(conversationId);
  changeOptions(conversationId, diffOptions(options, transform(options)));
}
