import { useLocation } from "../routing/navigation";
import { useConnection } from "../stores/connection-store";
import { useConversationList } from "../stores/conversation-list-store";
import { useLoadedConversations } from "../stores/conversation-store";
import { deleteCacheEntry } from "../storage/cache-storage";
import { isListFromCache, cacheConversationList, restoreCachedList } from "./conversation-list-cache";
import { purgeDeletedConversations, cacheLoadedConversations, restoreCachedConversation } from "./conversation-cache";

const SAVE_DELAY_MS = 300;
// Time to wait for the server (1,000 ms) before rendering cached data.
const CACHE_FALLBACK_TIMEOUT_MS = 1000;

function startCacheWrites(): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const writeCache = () => {
    timer = undefined;
    cacheLoadedConversations();
    cacheConversationList();
  };
  const scheduleCacheWrite = () => (timer ??= setTimeout(writeCache, SAVE_DELAY_MS));
  useLoadedConversations.subscribe(({ isMissingById }, previousState) => {
    for (const id of Object.keys(isMissingById))
      if (isMissingById[id] && !previousState.isMissingById[id]) void deleteCacheEntry(id);
    scheduleCacheWrite();
  });
  useConversationList.subscribe(scheduleCacheWrite);
  useConnection.subscribe(scheduleCacheWrite);
  document.addEventListener("visibilitychange", writeCache);
  writeCache();
}

/**
 * Caches the conversation list and the loaded conversations, and renders the cached data if the server does not respond
 * within `CACHE_FALLBACK_TIMEOUT_MS`.
 */
export function startOfflineCache(): void {
  startCacheWrites();
  const scheduleFallback = (callback: () => unknown) =>
    setTimeout(callback, navigator.onLine ? CACHE_FALLBACK_TIMEOUT_MS : 0);
  scheduleFallback(restoreCachedList);
  scheduleFallback(restoreCachedConversation);
  useLocation.subscribe(() =>
    isListFromCache() ? void restoreCachedConversation() : scheduleFallback(restoreCachedConversation),
  );
  setTimeout(() => isListFromCache() || void purgeDeletedConversations(), 5 * CACHE_FALLBACK_TIMEOUT_MS);
}
