import { create } from "zustand";
import { ROUTES } from "@/protocol/routes";
import { navigate, useLocation } from "../routing/navigation";
import { cancelUploads, useUploads } from "../stores/upload-store";
import { discardDraft, getDraft, NEW_CONVERSATION_KEY, useDrafts } from "../stores/draft-store";
import { enqueueRequest } from "../api/queued-requests";
import { showErrorToast } from "../api/error-reporting";
import { findLastOutboxEntry } from "../stores/outbox-store";
import { discardOutboxEntries } from "./outbox";
import { parseConversationId, getOpenConversationId } from "../routing/routes";
import {
  markConversationMissing,
  isDeletedOnServer,
  findLoadedConversation,
  useLoadedConversations,
} from "../stores/conversation-store";

const OPEN_ID_STORAGE_KEY = "temporary:open";

/**
 * Returns sessionStorage, or localStorage in an installed iOS app, which has a single window and restarts with empty
 * session storage.
 */
const getTabStorage = () => ("standalone" in navigator && navigator.standalone ? localStorage : sessionStorage);

/** Id of the temporary conversation that is open in this tab. It is persisted across reloads. */
export const useTemporaryConversation = create<{ id: string | null }>(() => ({ id: null }));

/**
 * Returns true if the conversation `id` is temporary. Uses the draft until the server has confirmed the conversation.
 */
export const isTemporary = (id: string) =>
  Boolean(findLoadedConversation(id)?.conversation?.temporary ?? getDraft(id).temporary);

function setOpenTemporaryId(id: string | null): void {
  useTemporaryConversation.setState({ id });
  if (id) getTabStorage().setItem(OPEN_ID_STORAGE_KEY, id);
  else getTabStorage().removeItem(OPEN_ID_STORAGE_KEY);
}

export function deleteTemporaryConversation(id: string): void {
  setOpenTemporaryId(null);
  cancelUploads(id);
  discardOutboxEntries(id);
  discardDraft(id);
  markConversationMissing(id);
  enqueueRequest({ path: `/api/conversations/${id}`, method: "DELETE" }).catch(showErrorToast);
}

export function hasUnsentContent(id: string): boolean {
  // The keys of a conversation's edit drafts start with its id too.
  const hasDraft = Object.entries(useDrafts.getState()).some(
    ([key, draft]) => key.startsWith(id) && (draft?.text.trim() || draft?.files?.length),
  );
  return (
    hasDraft ||
    Boolean(findLastOutboxEntry(id)) ||
    useUploads.getState().uploads.some(({ draftKey }) => draftKey === id)
  );
}

/** Deletes the drafts of temporary conversations that have expired (after one day) on the server. */
function discardExpiredDrafts(): void {
  for (const [id, draft] of Object.entries(useDrafts.getState()))
    if (draft?.temporary && id !== NEW_CONVERSATION_KEY && id !== getOpenConversationId())
      void isDeletedOnServer(id).then((isDeleted) => isDeleted && discardDraft(id));
}

/**
 * Deletes the open temporary conversation when the user opens another conversation. If the navigation was not explicit,
 * or there is unsent content, navigates back and calls `confirmDeletion`. Other pages, a reload and an app switch leave
 * it open.
 */
export function startTemporaryConversationCleanup(confirmDeletion: (id: string, nextPath: string) => void): void {
  discardExpiredDrafts();
  useTemporaryConversation.setState({ id: getTabStorage().getItem(OPEN_ID_STORAGE_KEY) });
  const handleLocationChange = () => {
    const { path, isExplicit } = useLocation.getState();
    const openId = useTemporaryConversation.getState().id;
    const id = parseConversationId(path);
    if (!path || id === openId || (!id && path !== ROUTES.home.build())) return;
    if (openId) {
      const isMissing = useLoadedConversations.getState().isMissingById[openId] && !findLastOutboxEntry(openId);
      if (!isMissing && (!isExplicit || hasUnsentContent(openId))) {
        navigate(ROUTES.conversation.build(openId));
        return confirmDeletion(openId, path);
      }
      deleteTemporaryConversation(openId);
    }
    if (id && isTemporary(id)) setOpenTemporaryId(id);
  };
  useLocation.subscribe(handleLocationChange);
  useLoadedConversations.subscribe(handleLocationChange);
  handleLocationChange();
}
