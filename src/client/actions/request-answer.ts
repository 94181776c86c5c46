import type { Message } from "@/protocol/conversation";
import { createMutation } from "../api/mutation-queue";
import { getLocalTimeZone } from "../core/device";
import { showToast } from "../core/toast-store";
import { useConnection } from "../stores/connection-store";
import { isConversationBusy } from "../stores/conversation-selectors";
import { getComparedMessages, listSiblingIds } from "../stores/loaded-conversation";
import type { ModelReference } from "../stores/model-store";
import { getUnsavedOptionChanges } from "../stores/options-store";
import type { OutboxEntry } from "../stores/outbox-store";
import { enqueueOutboxEntry } from "./outbox";

const getPromptId = ({ role, id, parentId }: Message) => (role === "user" ? id : (parentId ?? ""));

/** Queues a request for a sibling of the answer `message`, or for a first answer if `message` is a prompt. */
function requestAnswer(
  conversationId: string,
  message: Message,
  model: ModelReference,
  request: Pick<OutboxEntry, "path" | "body" | "replacedAnswerId" | "initialAnswerText">,
): void {
  if (isConversationBusy(conversationId)) return;
  // The request is not queued if `isOffline` is true, since the empty optimistic answer would hide the current answer
  // until the client reconnects.
  if (useConnection.getState().isOffline) return showToast("Another answer needs the server, which is out of reach.");
  const answerId = crypto.randomUUID();
  const isPrompt = message.role === "user";
  enqueueOutboxEntry({
    ...createMutation(answerId),
    ...request,
    conversationId,
    createsConversation: false,
    body: {
      ...request.body,
      answerId,
      model: model.id,
      replaces: request.replacedAnswerId,
      optionChanges: getUnsavedOptionChanges(conversationId),
      timeZone: getLocalTimeZone(),
    },
    promptId: getPromptId(message),
    promptDepth: isPrompt ? message.depth : message.depth - 1,
    siblingIds: isPrompt ? undefined : [...listSiblingIds(message), answerId],
    answers: [{ id: answerId, model }],
  });
}

export function regenerateAnswer(conversationId: string, message: Message, model: ModelReference): void {
  requestAnswer(conversationId, message, model, {
    path: "/api/chat/regenerate",
    body: { promptId: getPromptId(message) },
    replacedAnswerId: message.id,
  });
}

export function continueAnswer(conversationId: string, partialAnswer: Message, model: ModelReference): void {
  requestAnswer(conversationId, partialAnswer, model, {
    path: "/api/chat/continue",
    body: { messageId: partialAnswer.id },
    replacedAnswerId: partialAnswer.id,
    initialAnswerText: partialAnswer.text,
  });
}

export function mergeAnswers(conversationId: string, comparisonMessage: Message, model: ModelReference): void {
  const messageIds = getComparedMessages(comparisonMessage).map(({ id }) => id);
  requestAnswer(conversationId, comparisonMessage, model, { path: "/api/chat/merge", body: { messageIds } });
}
