import type { Conversation } from "@/protocol/conversation";
import { ROUTES } from "@/protocol/routes";
import { navigate } from "../routing/navigation";
import { showToast } from "../core/toast-store";
import { useConversationList } from "../stores/conversation-list-store";
import { fetchJson } from "../api/http-client";
import { getOpenConversationId } from "../routing/routes";
import { findLoadedConversation } from "../stores/conversation-store";

/**
 * The last receipt sent for each conversation. It deduplicates receipts, since the same change reaches the page from
 * several sources.
 */
const lastReceiptById = new Map<string, string>();

function sendReceipt({ id, revision }: Conversation, isRead: boolean): void {
  const receiptKey = `${revision} ${isRead}`;
  if (lastReceiptById.get(id) === receiptKey) return;
  lastReceiptById.set(id, receiptKey);
  fetchJson(`/api/conversations/${id}/seen`, { body: { read: isRead } }).catch(() => lastReceiptById.delete(id));
}

/**
 * Acknowledges a finished answer in `conversation` if the page is visible, so that the server sends no push
 * notification. Shows a toast if the conversation is not open.
 */
export function acknowledgeFinishedAnswer(conversation: Conversation): void {
  const { id, unread, running } = conversation;
  if (!unread || running || document.hidden) return;
  const isOpen = id === getOpenConversationId();
  if (!isOpen && !useConversationList.getState().byId[id]?.running) return;
  sendReceipt(conversation, isOpen);
  if (!isOpen) announceAnswer(conversation);
}

/** `updatedAt` of each conversation when its last toast was shown. `updatedAt` changes with each new answer. */
const announcedAtById = new Map<string, number>();

/** Shows a toast that links to the unread conversation `id`, once for each answer. */
export function announceAnswer({ id, title, updatedAt }: Conversation): void {
  if (announcedAtById.get(id) === updatedAt) return;
  announcedAtById.set(id, updatedAt);
  showToast(`Answered: ${title}`, {
    label: "Open",
    run: () => navigate(ROUTES.conversation.build(id), { isExplicit: false }),
  });
}

export function markOpenConversationRead(): void {
  const loadedConversation = findLoadedConversation(getOpenConversationId() ?? "");
  if (loadedConversation?.conversation?.unread && !loadedConversation.cachedAt && !document.hidden)
    sendReceipt(loadedConversation.conversation, true);
}
