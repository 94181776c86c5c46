import { MAX_COMPARED_ANSWERS, type ConversationPage, type Message } from "@/protocol/conversation";
import { type Draft, getDraft, updateDraft } from "../stores/draft-store";
import { fetchJson } from "../api/http-client";
import { showErrorToast } from "../api/error-reporting";
import { applyMessagePage, loadMessagePage } from "../stores/conversation-store";
import { focusPane } from "../stores/focused-pane-store";

/**
 * Starts a comparison of the message with its siblings. If there are more than `MAX_COMPARED_ANSWERS`, uses the newest range that
 * includes the message.
 */
export function compareBranches(conversationId: string, { id, depth, siblingIds = [] }: Message): void {
  const startIndex = Math.min(siblingIds.indexOf(id), Math.max(0, siblingIds.length - MAX_COMPARED_ANSWERS));
  const body = { comparing: siblingIds.slice(startIndex, startIndex + MAX_COMPARED_ANSWERS) };
  fetchJson(`/api/conversations/${conversationId}`, { method: "PATCH", body }).then(
    () => loadMessagePage(conversationId, { before: depth + 1 }),
    showErrorToast,
  );
}

export function selectComparedAnswer(conversationId: string, answer: Message): void {
  // Focus `answer` synchronously; otherwise a prompt sent before the server responds would go to every compared model.
  focusPane(answer);
  const { comparedModelIds, comparedPromptId, modelId } = getDraft(conversationId);
  const updateComparisonDraft = (changes: Partial<Draft>) =>
    comparedPromptId === answer.parentId && updateDraft(conversationId, changes);
  const selectedModelId = answer.generation?.modelId;
  updateComparisonDraft({ comparedModelIds: undefined, comparedPromptId: undefined, modelId: selectedModelId });
  fetchJson<ConversationPage>(`/api/messages/${answer.id}/choose`, { method: "POST" }).then(
    (page) => {
      applyMessagePage(page);
      return getDraft(conversationId).modelId === selectedModelId && updateComparisonDraft({ modelId: undefined });
    },
    (error: unknown) => {
      updateComparisonDraft({ comparedModelIds, comparedPromptId, modelId });
      showErrorToast(error);
    },
  );
}
