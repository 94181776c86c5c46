import { fetchJson } from "../api/http-client";
import { createMutation, defineMutationKind } from "../api/mutation-queue";
import { createDurableStorage } from "../storage/durable-storage";
import { getActivePath } from "../stores/conversation-selectors";
import { loadMessagePage } from "../stores/conversation-store";
import { listRunningAnswerIds } from "../stores/loaded-conversation";
import { conversationMutationMapper, findOutboxEntry, usePendingStops } from "../stores/outbox-store";
import { outboxMutations, removeAndRestorePrompt } from "./outbox";

/**
 * Stop requests take no lock, since cost accrues while they wait. An outbox entry of the stopped answer may or may not
 * have reached the server, so it stays visible, but blocked, until the server responds to the Stop request.
 */
export const stopMutations = defineMutationKind({
  storage: createDurableStorage("stop.v2", conversationMutationMapper),
  store: usePendingStops,
  async send({ id, conversationId }) {
    await fetchJson(`/api/generations/${id}/cancel`, { method: "POST" });
    const entry = findOutboxEntry(id);
    if (!entry) return;
    await loadMessagePage(conversationId);
    await outboxMutations.remove(entry.id);
  },
  async onRejected({ id }) {
    const entry = findOutboxEntry(id);
    if (entry) await removeAndRestorePrompt(entry);
  },
});

export function stopGeneration(conversationId: string, answerId: string): void {
  void stopMutations.enqueue({ ...createMutation(answerId), conversationId });
}

/** Stops the running answers at the end of the active path. */
export function stopAllGenerations(conversationId: string): void {
  for (const id of listRunningAnswerIds(getActivePath(conversationId).at(-1))) stopGeneration(conversationId, id);
}
