import { create } from "zustand";
import { MESSAGES_PER_PAGE, type Conversation, type ConversationPage, type Message } from "@/protocol/conversation";
import { cacheModels } from "./model-store";
import { fetchJson, toApiError } from "../api/http-client";
import { retryWithBackoff } from "../api/retry";
import { showErrorToast } from "../api/error-reporting";
import { mergePage, replacePathSuffix } from "./merge-page";
import { type LoadedConversation } from "./loaded-conversation";

// Maximum number of conversations in `loadedById`. Bounds memory use, while allowing back and forward navigation
// without a request.
const MAX_LOADED_CONVERSATIONS = 12;

interface ConversationStoreState {
  loadedById: Record<string, LoadedConversation>;
  /** True for conversations that the server reported as not found or deleted. */
  isMissingById: Record<string, boolean>;
}

export const useLoadedConversations = create<ConversationStoreState>(() => ({ loadedById: {}, isMissingById: {} }));
export const findLoadedConversation = (id: string): LoadedConversation | undefined =>
  useLoadedConversations.getState().loadedById[id];

export function setLoadedConversation(id: string, loadedConversation: LoadedConversation): void {
  useLoadedConversations.setState(({ loadedById, isMissingById }) => {
    const remainingEntries = Object.entries(loadedById).filter(([entryId]) => entryId !== id);
    return {
      loadedById: Object.fromEntries([
        ...remainingEntries.slice(1 - MAX_LOADED_CONVERSATIONS),
        [id, loadedConversation],
      ]),
      isMissingById: { ...isMissingById, [id]: false },
    };
  });
}

export function applyMessagePage(page: ConversationPage): void {
  if (page.model) cacheModels([page.model]);
  setLoadedConversation(page.conversation.id, mergePage(findLoadedConversation(page.conversation.id), page));
}

export function markConversationMissing(id: string): void {
  useLoadedConversations.setState(({ loadedById: { [id]: _removedConversation, ...loadedById }, isMissingById }) => ({
    loadedById,
    isMissingById: { ...isMissingById, [id]: true },
  }));
}

/**
 * Adds `optimisticMessages` to the path of conversation `id`. The server confirmed them at `revision` without returning
 * them.
 */
export function confirmOptimisticMessages(id: string, optimisticMessages: Message[], revision: number): void {
  const loadedConversation = findLoadedConversation(id) ?? { conversation: null, revision: -1, path: [], leafId: null };
  if (loadedConversation.revision >= revision) return;
  setLoadedConversation(id, {
    ...loadedConversation,
    revision,
    path: replacePathSuffix(loadedConversation.path, optimisticMessages),
    leafId: optimisticMessages.at(-1)?.id ?? null,
  });
}

export function updateMessage(conversationId: string, messageId: string, changes: Partial<Message>): void {
  const loadedConversation = findLoadedConversation(conversationId);
  if (!loadedConversation) return;
  const applyChanges = (message: Message) => (message.id === messageId ? { ...message, ...changes } : message);
  const path = loadedConversation.path.map((message) =>
    message?.compared
      ? { ...applyChanges(message), compared: message.compared.map(applyChanges) }
      : message && applyChanges(message),
  );
  setLoadedConversation(conversationId, { ...loadedConversation, path });
}

/**
 * Fetches the messages of conversation `id` in `range` into the store. Retries network failures until `signal` is
 * aborted.
 */
export async function loadMessagePage(
  id: string,
  range: { before?: number; since?: number } = {},
  signal?: AbortSignal,
): Promise<void> {
  const query = Object.entries(range).map(([name, depth]) => `${name}=${depth}`);
  const getCurrentRevision = () => findLoadedConversation(id)?.revision ?? -1;
  const initialRevision = getCurrentRevision();
  try {
    const page = await retryWithBackoff(
      () => fetchJson<ConversationPage>(`/api/conversations/${id}?${query.join("&")}`, { signal }),
      signal,
    );
    if (!page) return;
    // A revision lower than `initialRevision` means that the server was restored from a backup, so the loaded state is
    // replaced.
    if (page.conversation.revision < initialRevision) setLoadedConversation(id, mergePage(undefined, page));
    applyMessagePage(page);
  } catch (error) {
    if (toApiError(error).details.code !== "NOT_FOUND") showErrorToast(error);
    // The conversation is not marked missing if its first message was confirmed while the request was in flight.
    else if (getCurrentRevision() === initialRevision) markConversationMissing(id);
  }
}

/**
 * Updates a loaded conversation to `revision`. Fetches only the prompt and answer at `changedDepth` if exactly one
 * revision was missed.
 */
export function syncConversation({ id, revision }: Conversation, changedDepth: number | undefined): void {
  const loadedConversation = findLoadedConversation(id);
  const loadedRevision = loadedConversation?.conversation?.revision ?? -1;
  if (revision <= loadedRevision) return;
  if (changedDepth !== undefined && revision === loadedRevision + 1) {
    void loadMessagePage(id, { since: Math.max(0, changedDepth - 1), before: changedDepth + 1 });
    return;
  }
  void loadMessagePage(id);
  const isAboveNewestPage =
    loadedConversation &&
    changedDepth !== undefined &&
    changedDepth < loadedConversation.path.length - MESSAGES_PER_PAGE;
  if (isAboveNewestPage) void loadMessagePage(id, { since: changedDepth, before: changedDepth + 1 });
}

/** Resolves with true if the server responds NOT_FOUND for conversation `id`. Retries until the server responds. */
export const isDeletedOnServer = (id: string) =>
  retryWithBackoff(() => fetchJson(`/api/conversations/${id}?before=0`)).then(
    () => false,
    (error: unknown) => toApiError(error).details.code === "NOT_FOUND",
  );
