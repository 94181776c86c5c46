/**
 * Manages this device's pending changes to a conversation's options, which are applied over the server's values.
 * Changes are sent per key, so that a stale device cannot overwrite other options.
 */
import type { OptionChanges } from "@/protocol/options";
import { findLoadedConversation } from "./conversation-store";
import { getDraft, NEW_CONVERSATION_KEY, updateDraft } from "./draft-store";

export function addOptionChanges(draftKey: string, changes: OptionChanges): void {
  updateDraft(draftKey, { pendingOptions: { changes: { ...getDraft(draftKey).pendingOptions?.changes, ...changes } } });
}

export function getUnsavedOptionChanges(conversationId: string | null): OptionChanges | undefined {
  const { pendingOptions } = getDraft(conversationId ?? NEW_CONVERSATION_KEY);
  return pendingOptions?.savedRevision === undefined ? pendingOptions?.changes : undefined;
}

/** Records that the server stored `changes` at `savedRevision`. Has no effect if the options changed again since. */
export function markOptionsSaved(conversationId: string, changes: OptionChanges, savedRevision: number): void {
  if (JSON.stringify(getUnsavedOptionChanges(conversationId)) === JSON.stringify(changes))
    updateDraft(conversationId, { pendingOptions: { changes, savedRevision } });
}

export function discardOptionChanges(conversationId: string): void {
  updateDraft(conversationId, { pendingOptions: undefined });
}

/**
 * Removes saved changes once the loaded conversation includes them, so that they cannot override changes from another
 * device.
 */
export function pruneSavedOptions(conversationId: string): void {
  const savedRevision = getDraft(conversationId).pendingOptions?.savedRevision;
  const loadedRevision = findLoadedConversation(conversationId)?.conversation?.revision;
  if (savedRevision !== undefined && loadedRevision !== undefined && loadedRevision >= savedRevision)
    discardOptionChanges(conversationId);
}
