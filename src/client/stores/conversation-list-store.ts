import { create } from "zustand";
import type { Conversation, ConversationList } from "@/protocol/conversation";
import { isPermitted } from "@/protocol/conversation-policy";
import { fetchJson } from "../api/http-client";

export type ListFilter = "current" | "archived";

interface ListState {
  byId: Record<string, Conversation>;
  /** Cursor of the next page for each filter that has been loaded, or null after the last page. */
  cursors: Partial<Record<ListFilter, string | null>>;
}

export const useConversationList = create<ListState>(() => ({ byId: {}, cursors: {} }));

export const getListFilter = ({ archived }: Conversation): ListFilter => (archived ? "archived" : "current");

export const compareByListOrder = (a: Conversation, b: Conversation) =>
  Number(b.pinned) - Number(a.pinned) || b.updatedAt - a.updatedAt;

/** Revision assigned to conversations from the offline cache. It is lower than any server revision. */
export const CACHED_REVISION = -1;

export function upsertListedConversations(...conversations: Conversation[]): void {
  useConversationList.setState(({ byId }) => {
    const upToDateConversations = conversations.filter(
      ({ id, revision, temporary }) => isPermitted("list", { temporary }) && revision >= (byId[id]?.revision ?? 0),
    );
    return {
      byId: {
        ...byId,
        ...Object.fromEntries(upToDateConversations.map((conversation) => [conversation.id, conversation])),
      },
    };
  });
}

export function removeListedConversation(id: string): void {
  useConversationList.setState(({ byId: { [id]: _removedConversation, ...byId } }) => ({ byId }));
}

/** Fetches pages for `filter`, starting at `cursor`, until it has `minimumCount` conversations or there are no more. */
async function fetchPages(
  filter: ListFilter,
  cursor: string | undefined,
  minimumCount: number,
): Promise<ConversationList> {
  const page = await fetchJson<ConversationList>(
    `/api/conversations?archived=${filter === "archived"}${cursor ? `&cursor=${cursor}` : ""}`,
  );
  if (!page.nextCursor || page.conversations.length >= minimumCount) return page;
  const remainingPages = await fetchPages(filter, page.nextCursor, minimumCount - page.conversations.length);
  return { ...remainingPages, conversations: [...page.conversations, ...remainingPages.conversations] };
}

/**
 * Loads the page of `filter` at `cursor`. Without a cursor, replaces the list, since any conversation may have been
 * deleted. It then fetches as many conversations as were listed, so that the list keeps its length and its scroll
 * position.
 */
export async function loadConversationPage(filter: ListFilter, cursor?: string): Promise<void> {
  const previousById = useConversationList.getState().byId;
  const listedCount = cursor
    ? 0
    : Object.values(previousById).filter((conversation) => getListFilter(conversation) === filter).length;
  const { conversations, nextCursor } = await fetchPages(filter, cursor, listedCount);
  useConversationList.setState(({ byId, cursors }) => {
    // A conversation that changed while the request was in flight is newer than the response, and is retained.
    const retainedEntries = Object.entries(byId).filter(
      ([id, conversation]) =>
        cursor ||
        getListFilter(conversation) !== filter ||
        (conversation !== previousById[id] && conversation.revision !== CACHED_REVISION),
    );
    return { byId: Object.fromEntries(retainedEntries), cursors: { ...cursors, [filter]: nextCursor } };
  });
  upsertListedConversations(...conversations);
}

export async function reloadConversationLists(): Promise<void> {
  await loadConversationPage("current");
  if (useConversationList.getState().cursors.archived !== undefined) await loadConversationPage("archived");
}
