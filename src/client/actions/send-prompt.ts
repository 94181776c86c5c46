import type { Message } from "@/protocol/conversation";
import { ROUTES } from "@/protocol/routes";
import { createMutation } from "../api/mutation-queue";
import { getLocalTimeZone } from "../core/device";
import { navigate } from "../routing/navigation";
import { getActivePath } from "../stores/conversation-selectors";
import { clearSentDraft, getDraft, NEW_CONVERSATION_KEY, updateDraft, type Draft } from "../stores/draft-store";
import { getFocusedPane } from "../stores/focused-pane-store";
import { listSiblingIds } from "../stores/loaded-conversation";
import { getNextRequest } from "../stores/next-request-selectors";
import { getUnsavedOptionChanges } from "../stores/options-store";
import { changeOptions } from "./change-options";
import { enqueueOutboxEntry } from "./outbox";

type PromptContent = Pick<Draft, "text" | "files" | "excludedAttachmentKeys">;

interface PromptPosition {
  parentId: string | null;
  depth: number;
  selectsParent: boolean;
  editedPrompt?: Message;
}

/**
 * Queues a prompt for the models that `getNextRequest` selects. If `existingConversationId` is null, creates a
 * conversation and navigates to it.
 */
function enqueuePrompt(
  existingConversationId: string | null,
  { parentId, depth, selectsParent, editedPrompt }: PromptPosition,
  content: PromptContent,
): void {
  const { models, project } = getNextRequest(existingConversationId);
  const answers = models.map((model) => ({ id: crypto.randomUUID(), model }));
  const [firstAnswer] = answers;
  if (!firstAnswer) throw new Error("No model is selected for the prompt.");
  const conversationId = existingConversationId ?? crypto.randomUUID();
  const promptId = crypto.randomUUID();
  const projectId = project?.id;
  const isComparison = answers.length > 1;
  const answerRequests = answers.map(({ id, model }) => ({ answerId: id, model: model.id }));
  const { comparedModelIds, comparedPromptId, temporary } = getDraft(existingConversationId ?? NEW_CONVERSATION_KEY);
  const optionChanges = getUnsavedOptionChanges(existingConversationId);
  enqueueOutboxEntry({
    ...createMutation(firstAnswer.id),
    conversationId,
    createsConversation: existingConversationId === null,
    path: isComparison ? "/api/chat/compare" : "/api/chat",
    body: {
      conversationId,
      messageId: promptId,
      parentId,
      text: content.text,
      files: content.files,
      optionChanges,
      timeZone: getLocalTimeZone(),
      projectId,
      temporary,
      ...(isComparison ? { answers: answerRequests } : answerRequests[0]),
    },
    promptId,
    promptDepth: depth,
    siblingIds: editedPrompt && [...listSiblingIds(editedPrompt), promptId],
    answers,
    prompt: {
      parentId,
      selectsParent,
      editedPromptId: editedPrompt?.id,
      draft: { ...content, modelId: firstAnswer.model.id, comparedModelIds, comparedPromptId, projectId, temporary },
    },
  });
  updateDraft(conversationId, { comparedModelIds, temporary, comparedPromptId: isComparison ? promptId : undefined });
  if (existingConversationId !== null) return;
  changeOptions(conversationId, optionChanges ?? {});
  navigate(ROUTES.conversation.build(conversationId));
}

/** Sends the composer's draft as a prompt at the end of the active path, and clears the draft. */
export function sendDraft(conversationId: string | null): void {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const { text, files } = getDraft(draftKey);
  const leaf = getActivePath(conversationId).at(-1);
  const position = {
    parentId: leaf ? getFocusedPane(leaf).id : null,
    depth: leaf ? leaf.depth + 1 : 0,
    selectsParent: leaf?.compared !== undefined,
  };
  enqueuePrompt(conversationId, position, { text, files });
  clearSentDraft(draftKey);
}

/** Sends `content` as a new sibling of `editedPrompt`, which remains as a branch. */
export function sendEditedPrompt(conversationId: string, editedPrompt: Message, content: PromptContent): void {
  const { parentId, depth } = editedPrompt;
  enqueuePrompt(conversationId, { parentId, depth, selectsParent: false, editedPrompt }, content);
}
