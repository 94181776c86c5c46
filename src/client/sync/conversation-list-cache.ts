import { CACHED_REVISION, compareByListOrder, useConversationList } from "../stores/conversation-list-store";
import { readCachedList, writeCachedList } from "../storage/cache-storage";

const MAX_CACHED_LIST_ITEMS = 100;

let lastCachedList: object | undefined;
let cachedListCursors: object | undefined;

/** Returns true while the list comes from the cache, that is, until a page from the server replaces `cursors`. */
export const isListFromCache = () => useConversationList.getState().cursors === cachedListCursors;

export function cacheConversationList(): void {
  const { byId, cursors } = useConversationList.getState();
  if (cursors.current === undefined || byId === lastCachedList) return;
  lastCachedList = byId;
  void writeCachedList(Object.values(byId).sort(compareByListOrder).slice(0, MAX_CACHED_LIST_ITEMS));
}

export async function restoreCachedList(): Promise<void> {
  const cachedConversations = await readCachedList();
  if (!cachedConversations || useConversationList.getState().cursors.current !== undefined) return;
  const byId = Object.fromEntries(
    cachedConversations.map((conversation) => [
      conversation.id,
      { ...conversation, revision: CACHED_REVISION, running: false },
    ]),
  );
  useConversationList.setState({ byId, cursors: (cachedListCursors = { current: null }) });
}
