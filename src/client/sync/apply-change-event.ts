import type { ChangeEvent } from "@/protocol/workspace";
import { isPermitted } from "@/protocol/conversation-policy";
import { cancelUploads } from "../stores/upload-store";
import { discardDraft, moveDraftToNewConversation } from "../stores/draft-store";
import {
  removeListedConversation,
  upsertListedConversations,
  reloadConversationLists,
} from "../stores/conversation-list-store";
import { isTemporary } from "../actions/temporary-conversation";
import { acknowledgeFinishedAnswer } from "./read-receipts";
import { useConnection } from "../stores/connection-store";
import { retryWithBackoff, skipRetryDelays } from "../api/retry";
import { showErrorToast } from "../api/error-reporting";
import { syncConversation, markConversationMissing, loadMessagePage } from "../stores/conversation-store";
import { applyBudgetEvent, refreshWorkspace } from "../stores/workspace-store";
import { getOpenConversationId } from "../routing/routes";

async function refetchLists(): Promise<void> {
  await Promise.all([refreshWorkspace(), reloadConversationLists()]);
  useConnection.setState(({ syncCount }) => ({ syncCount: syncCount + 1 }));
}

/** Updates the stores for `event`. `signal` cancels the requests that the event causes. */
export function applyChangeEvent(event: ChangeEvent, signal: AbortSignal): void {
  const openId = getOpenConversationId();
  switch (event.type) {
    // Refetches all state, since any change event may have been missed while this tab was disconnected.
    case "connected":
    case "anything.changed":
      skipRetryDelays();
      retryWithBackoff(refetchLists, signal).catch(showErrorToast);
      return void (openId && loadMessagePage(openId, {}, signal));
    case "workspace.changed":
      return void retryWithBackoff(refreshWorkspace, signal).catch(showErrorToast);
    case "spend.changed":
      return applyBudgetEvent(event.budget);
    case "conversation.changed":
      acknowledgeFinishedAnswer(event.conversation);
      upsertListedConversations(event.conversation);
      return void (event.conversation.id === openId && syncConversation(event.conversation, event.depth));
    case "conversation.removed":
      removeListedConversation(event.conversationId);
      if (!isPermitted("retain", { temporary: isTemporary(event.conversationId) })) {
        cancelUploads(event.conversationId);
        discardDraft(event.conversationId);
      } else if (event.conversationId === openId) moveDraftToNewConversation(openId);
      return markConversationMissing(event.conversationId);
    // These events concern only queries, which `changeListeners` update.
    case "import.changed":
    case "recordings.changed":
      return;
  }
}
