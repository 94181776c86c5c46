import { applyMessagePage, loadMessagePage, updateMessage } from "../stores/conversation-store";
import type { ConversationPage, Message } from "@/protocol/conversation";
import { ROUTES } from "@/protocol/routes";
import { navigate } from "../routing/navigation";
import { showToast } from "../core/toast-store";
import { fetchJson } from "../api/http-client";
import { showErrorToast, runWithRetry } from "../api/error-reporting";
import { jumpToMessage } from "../stores/jump-store";

/**
 * Activates the branch that contains `messageId`. Resolves with the page around that message, or with undefined if the
 * request failed.
 */
export async function activateBranch(messageId: string): Promise<ConversationPage | undefined> {
  try {
    const page = await fetchJson<ConversationPage>(`/api/messages/${messageId}/show`, { method: "POST" });
    applyMessagePage(page);
    return page;
  } catch (error) {
    return void showErrorToast(error);
  }
}

/**
 * Switches to the sibling `targetMessageId`. Its bottom edge is aligned with that of `messageElement`, so that the
 * branch control does not move.
 */
export function switchBranch(
  conversationId: string,
  { id, depth, siblingIds = [] }: Message,
  targetMessageId: string,
  messageElement: Element | null,
): Promise<unknown> {
  const bottom = messageElement?.closest("[data-index]")?.getBoundingClientRect().bottom ?? 0;
  const direction = siblingIds.indexOf(targetMessageId) > siblingIds.indexOf(id) ? 1 : -1;
  jumpToMessage({
    conversationId,
    depth,
    branchSwitch: {
      messageId: targetMessageId,
      bottom,
      direction,
      isKeyboardInitiated: Boolean(messageElement?.querySelector(":focus-visible")),
    },
  });
  return activateBranch(targetMessageId);
}

export function forkConversation({ id }: Message): void {
  const conversationId = crypto.randomUUID();
  runWithRetry("fork the conversation", async () => {
    applyMessagePage(await fetchJson<ConversationPage>(`/api/messages/${id}/fork`, { body: { conversationId } }));
    navigate(ROUTES.conversation.build(conversationId));
    showToast("Forked into a new conversation.");
  });
}

export function deleteBranch(conversationId: string, { id }: Message): void {
  fetchJson(`/api/messages/${id}`, { method: "DELETE" }).then(() => loadMessagePage(conversationId), showErrorToast);
}

export function toggleMessagePin(conversationId: string, { id, pinned }: Pick<Message, "id" | "pinned">): void {
  fetchJson(`/api/messages/${id}`, { method: "PATCH", body: { pinned: !pinned } }).then(
    () => updateMessage(conversationId, id, { pinned: !pinned }),
    showErrorToast,
  );
}

/** Activates the branch of the answer `answerId`, and scrolls to that answer. */
export async function showAnswer(conversationId: string, answerId: string): Promise<void> {
  const page = await activateBranch(answerId);
  const answer = page?.messages.find(({ id }) => id === answerId);
  if (answer) jumpToMessage({ conversationId, depth: answer.depth });
}
