import { useEffect } from "react";
import { MAX_COMPARED_MODELS } from "@/protocol/conversation";
import { NEW_CONVERSATION_KEY, updateDraft, useDrafts } from "../stores/draft-store";
import { getNextRequest } from "../stores/next-request-selectors";
import { useLastOutboxEntry } from "../stores/outbox-store";
import { useLoadedConversations } from "../stores/conversation-store";
import { openPicker } from "../stores/model-picker-store";

/**
 * Opens the model picker and adds the selected model to the compared models for the next prompt of `conversationId`.
 */
export function addComparedModel(conversationId: string | null): void {
  openPicker({
    title: "Pick a model to compare",
    onPick(pickedModel) {
      const modelIds = [...getNextRequest(conversationId).models, pickedModel].map(({ id }) => id);
      setComparedModels(conversationId ?? NEW_CONVERSATION_KEY, modelIds.slice(0, MAX_COMPARED_MODELS));
    },
  });
}

/** Sets the compared models of the draft `draftKey`. A single id ends the comparison and selects that model. */
export function setComparedModels(draftKey: string, modelIds: string[]): void {
  updateDraft(
    draftKey,
    modelIds.length > 1
      ? { comparedModelIds: modelIds }
      : { comparedModelIds: undefined, comparedPromptId: undefined, modelId: modelIds[0] },
  );
}

/** Clears the compared models of the draft `draftKey` once an answer of its last comparison has been selected. */
export function useComparisonCleanup(draftKey: string): void {
  const comparedPromptId = useDrafts((drafts) => drafts[draftKey]?.comparedPromptId);
  const hasComparisonEnded = useLoadedConversations(({ loadedById }) =>
    Boolean(
      comparedPromptId &&
      loadedById[draftKey]?.path.some((answer) => answer?.parentId === comparedPromptId && !answer.compared),
    ),
  );
  const isSending = useLastOutboxEntry(draftKey) !== undefined;
  useEffect(() => {
    if (hasComparisonEnded && !isSending)
      updateDraft(draftKey, { comparedModelIds: undefined, comparedPromptId: undefined, modelId: undefined });
  }, [hasComparisonEnded, isSending, draftKey]);
}
