import { applyPreset } from "@/protocol/options";
import type { Preset } from "@/protocol/workspace";
import { useConversationList } from "../stores/conversation-list-store";
import { findLoadedConversation } from "../stores/conversation-store";
import { getDraft, NEW_CONVERSATION_KEY, updateDraft } from "../stores/draft-store";
import { openPicker } from "../stores/model-picker-store";
import { getNextRequest } from "../stores/next-request-selectors";
import { findLastOutboxEntry } from "../stores/outbox-store";
import { useRejections } from "../stores/rejection-store";
import { transformOptions } from "./change-options";

export function selectModel(conversationId: string | null, modelId: string): void {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const { comparedModelIds } = getDraft(draftKey);
  updateDraft(draftKey, comparedModelIds ? { comparedModelIds: comparedModelIds.with(0, modelId) } : { modelId });
  useRejections.setState({ [draftKey]: undefined });
}

function selectPreset(conversationId: string | null, preset: Preset): void {
  selectModel(conversationId, preset.modelId);
  transformOptions(conversationId, (options) => applyPreset(options, preset));
}

/**
 * Returns false until an existing conversation has loaded. A preset selected before then could not save its options.
 */
const areOptionsLoaded = (conversationId: string | null) =>
  conversationId === null ||
  Boolean(
    findLoadedConversation(conversationId) ??
    findLastOutboxEntry(conversationId) ??
    useConversationList.getState().byId[conversationId],
  );

export function openConversationModelPicker(conversationId: string | null): void {
  openPicker({
    title: "Pick a model",
    currentId: getNextRequest(conversationId).models[0]?.id,
    onPick: (model) => selectModel(conversationId, model.id),
    onPreset: areOptionsLoaded(conversationId) ? (preset) => selectPreset(conversationId, preset) : undefined,
  });
}
