import type { Conversation } from "@/protocol/conversation";
import { ROUTES } from "@/protocol/routes";
import { navigate, useLocation } from "../routing/navigation";
import { showToast } from "../core/toast-store";
import { enqueueRequest } from "../api/queued-requests";
import { showErrorToast } from "../api/error-reporting";
import { discardOutboxEntries } from "./outbox";
import { restorePrompt } from "./restore-prompt";
import {
  markConversationMissing,
  loadMessagePage,
  setLoadedConversation,
  findLoadedConversation,
} from "../stores/conversation-store";
import {
  removeListedConversation,
  upsertListedConversations,
  useConversationList,
} from "../stores/conversation-list-store";

export async function updateConversation(
  conversation: Conversation,
  changes: Partial<Pick<Conversation, "title" | "pinned" | "archived" | "projectId">>,
): Promise<void> {
  const { id } = conversation;
  const [listedConversation, loadedConversation] = [
    useConversationList.getState().byId[id] ?? conversation,
    findLoadedConversation(id),
  ];
  upsertListedConversations({ ...listedConversation, ...changes });
  if (loadedConversation?.conversation)
    setLoadedConversation(id, {
      ...loadedConversation,
      conversation: { ...loadedConversation.conversation, ...changes },
    });
  try {
    const updatedConversation = await enqueueRequest<Conversation>({
      path: `/api/conversations/${id}`,
      method: "PATCH",
      body: changes,
    });
    if (updatedConversation) upsertListedConversations(updatedConversation);
  } catch (error) {
    upsertListedConversations(listedConversation);
    showErrorToast(error);
  }
  if (loadedConversation) await loadMessagePage(id);
}

export function deleteConversation(conversation: Conversation): void {
  const { id } = conversation;
  const wasOpen = useLocation.getState().path === ROUTES.conversation.build(id);
  removeListedConversation(id);
  if (wasOpen) navigate(ROUTES.home.build(), { replace: true });
  const unsentEntries = discardOutboxEntries(id);
  markConversationMissing(id);
  enqueueRequest({ path: `/api/conversations/${id}`, method: "DELETE" }).catch((error: unknown) => {
    upsertListedConversations(conversation);
    showErrorToast(error);
    return loadMessagePage(id);
  });

  const restoreConversation = async () => {
    for (const entry of unsentEntries) restorePrompt(entry, id);
    const restoredConversation = await enqueueRequest<Conversation>({
      path: `/api/conversations/${id}/restore`,
      method: "POST",
    });
    if (restoredConversation) upsertListedConversations(restoredConversation);
    await loadMessagePage(id);
    if (wasOpen) navigate(ROUTES.conversation.build(id), { replace: true });
  };
  showToast(`Deleted “${conversation.title}”.`, {
    label: "Undo",
    run: () => void restoreConversation().catch(showErrorToast),
  });
}

export function toggleArchived(conversation: Conversation): void {
  const { archived } = conversation;
  void updateConversation(conversation, { archived: !archived });
  const undoToggle = () => void updateConversation(conversation, { archived });
  showToast(archived ? `“${conversation.title}” is back in the list.` : `Archived “${conversation.title}”.`, {
    label: "Undo",
    run: undoToggle,
  });
}
