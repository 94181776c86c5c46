import type { Conversation } from "@/protocol/conversation";
import { isLocalDataCleared } from "./local-storage";
import { CACHE_NAME, type StoredConversation } from "./stored-types";

const MAX_CACHED_CONVERSATIONS = 30;
const LIST_CACHE_KEY = "list";

const getCacheUrl = (key: string) => `/copies/${key}`;
// Runs `callback` with the cache. Resolves with undefined on any error, since the browser may deny or clear Cache
// Storage.
const withCache = <Result>(callback: (cache: Cache) => Promise<Result>) =>
  isLocalDataCleared()
    ? Promise.resolve(undefined)
    : caches
        .open(CACHE_NAME)
        .then(callback)
        .catch(() => undefined);

/** Returns the ids of the cached conversations, least recently written first. */
export async function listCachedConversationIds(): Promise<string[]> {
  const requests = (await withCache((cache) => cache.keys())) ?? [];
  return requests.map(({ url }) => url.replace(/^.*\//, "")).filter((key) => key !== LIST_CACHE_KEY);
}

export const deleteCacheEntry = (key: string) => withCache((cache) => cache.delete(getCacheUrl(key)));

const readCacheEntry = (key: string) => withCache(async (cache) => (await cache.match(getCacheUrl(key)))?.json());
const writeCacheEntry = (key: string, value: object) =>
  withCache((cache) => cache.put(getCacheUrl(key), new Response(JSON.stringify(value))));

export const readCachedList = (): Promise<Conversation[] | undefined> => readCacheEntry(LIST_CACHE_KEY);
export const writeCachedList = (conversations: Conversation[]) => writeCacheEntry(LIST_CACHE_KEY, conversations);

export const readCachedConversation = (id: string): Promise<StoredConversation | undefined> => readCacheEntry(id);

export async function writeCachedConversation(storedConversation: StoredConversation): Promise<void> {
  await writeCacheEntry(storedConversation.conversation.id, storedConversation);
  for (const evictedId of (await listCachedConversationIds()).slice(0, -MAX_CACHED_CONVERSATIONS))
    await deleteCacheEntry(evictedId);
}
