import type { ErrorDetails } from "@/protocol/errors";
import {
  getDraft,
  getEditDraftKey,
  mergeIntoDraft,
  moveDraftToNewConversation,
  updateDraft,
} from "../stores/draft-store";
import { getUnsavedOptionChanges } from "../stores/options-store";
import type { OutboxEntry } from "../stores/outbox-store";
import { useRejections } from "../stores/rejection-store";
import { changeOptions } from "./change-options";

/**
 * Merges `prompt` into the draft `draftKey`. If `prompt` is an edit and `draftKey` equals `conversationId`, restores it
 * to the edit draft of `prompt.editedPromptId` instead.
 */
export function restorePrompt({ conversationId, prompt }: OutboxEntry, draftKey: string): void {
  if (!prompt) return;
  const { excludedAttachmentKeys, pendingOptions, ...draft } = prompt.draft;
  if (prompt.editedPromptId && draftKey === conversationId)
    return updateDraft(getEditDraftKey(draftKey, prompt.editedPromptId), { text: draft.text, excludedAttachmentKeys });
  mergeIntoDraft(draftKey, draft);
  // Only an entry that was migrated from release 0.1.0 has `pendingOptions`.
  if (pendingOptions)
    changeOptions(draftKey, { ...pendingOptions.changes, ...getDraft(draftKey).pendingOptions?.changes });
}

/** Restores the prompt of `entry`. If `draftKey` is the new-conversation draft, moves the conversation's draft too. */
export function restoreUnsentContent(entry: OutboxEntry, draftKey: string): void {
  const { conversationId, createsConversation } = entry;
  if (createsConversation) changeOptions(null, getUnsavedOptionChanges(conversationId) ?? {});
  if (draftKey !== conversationId) moveDraftToNewConversation(conversationId);
  restorePrompt(entry, draftKey);
}

/**
 * Shows `errorDetails` above the composer of `draftKey`. If `errorDetails` is undefined, `entry` was stopped, and a
 * notice is shown only for an edited prompt.
 */
export function showRejectionNotice(entry: OutboxEntry, draftKey: string, errorDetails?: ErrorDetails): void {
  const editedPromptId = draftKey === entry.conversationId ? entry.prompt?.editedPromptId : undefined;
  const notice = errorDetails ?? (editedPromptId ? { message: "The edit was stopped before it was sent." } : undefined);
  useRejections.setState({ [draftKey]: notice && { ...notice, editedPromptId } });
}
