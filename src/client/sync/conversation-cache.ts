import type { Message } from "@/protocol/conversation";
import { isPermitted } from "@/protocol/conversation-policy";
import { CACHED_REVISION, useConversationList } from "../stores/conversation-list-store";
import { useStreamStates } from "../stores/stream-store";
import { getOpenConversationId } from "../routing/routes";
import { listRunningAnswerIds, type LoadedConversation } from "../stores/loaded-conversation";
import {
  isDeletedOnServer,
  setLoadedConversation,
  findLoadedConversation,
  useLoadedConversations,
} from "../stores/conversation-store";
import {
  listCachedConversationIds,
  deleteCacheEntry,
  readCachedConversation,
  writeCachedConversation,
} from "../storage/cache-storage";

const MAX_CACHED_MESSAGES = 300;

const alreadyCachedConversations = new WeakSet<LoadedConversation>();

function mergeStreamedText(message: Message): Message {
  const text = useStreamStates.getState()[message.id]?.text ?? message.text;
  return { ...message, text, compared: message.compared?.map(mergeStreamedText) };
}

export function cacheLoadedConversations(): void {
  for (const loadedConversation of Object.values(useLoadedConversations.getState().loadedById)) {
    const { conversation, leafId, path, cachedAt = Date.now() } = loadedConversation;
    // Streamed text changes without a change to `loadedConversation`, so a streaming conversation is always rewritten.
    const isStreaming = listRunningAnswerIds(path.at(-1)).some((answerId) => useStreamStates.getState()[answerId]);
    if (
      !conversation ||
      !isPermitted("cache", conversation) ||
      (alreadyCachedConversations.has(loadedConversation) && !isStreaming)
    )
      continue;
    alreadyCachedConversations.add(loadedConversation);
    const messages = path.slice(-MAX_CACHED_MESSAGES).flatMap((message) => (message ? mergeStreamedText(message) : []));
    void writeCachedConversation({ copiedAt: cachedAt, conversation, leafId, length: path.length, messages });
  }
}

export async function restoreCachedConversation(): Promise<void> {
  const id = getOpenConversationId();
  const isStillLoading = () =>
    id !== null && !findLoadedConversation(id) && !useLoadedConversations.getState().isMissingById[id];
  const cachedConversation = id && isStillLoading() ? await readCachedConversation(id) : undefined;
  if (!id || !cachedConversation || !isStillLoading()) return;
  const path: LoadedConversation["path"] = Array.from({ length: cachedConversation.length });
  for (const message of cachedConversation.messages) path[message.depth] = message;
  const revision = CACHED_REVISION;
  setLoadedConversation(id, {
    conversation: { ...cachedConversation.conversation, revision },
    revision,
    path,
    leafId: cachedConversation.leafId,
    cachedAt: cachedConversation.copiedAt,
  });
}

/** Removes from the cache the conversations that were deleted while this device was disconnected. */
export async function purgeDeletedConversations(): Promise<void> {
  for (const id of await listCachedConversationIds())
    if (!(id in useConversationList.getState().byId) && (await isDeletedOnServer(id))) await deleteCacheEntry(id);
}
