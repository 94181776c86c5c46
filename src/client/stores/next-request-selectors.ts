import type { Message } from "@/protocol/conversation";
import { useConversationList } from "./conversation-list-store";
import { findLoadedConversation, useLoadedConversations } from "./conversation-store";
import { getDraft, NEW_CONVERSATION_KEY, useDrafts } from "./draft-store";
import { useInitialData } from "./initial-data";
import { useModels, useModelState } from "./model-store";
import { resolveNextRequest, type NextRequest } from "./next-request";
import { findLastOutboxEntry, useLastOutboxEntry } from "./outbox-store";
import { useWorkspace, useWorkspaceStore } from "./workspace-store";

export function getNextRequest(conversationId: string | null, retriedMessage?: Message): NextRequest {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const inputs = {
    draft: getDraft(draftKey),
    loadedConversation: findLoadedConversation(draftKey),
    listedConversation: useConversationList.getState().byId[draftKey],
    lastOutboxEntry: findLastOutboxEntry(conversationId),
    workspace: useWorkspaceStore.getState().workspace,
    modelState: useModels.getState(),
  };
  return resolveNextRequest(inputs, retriedMessage);
}

export function useNextRequest(conversationId: string | null): NextRequest {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const initialConversation = useInitialData().page?.conversation;
  return resolveNextRequest({
    // Subscribes to each field separately, so that typing does not cause a render.
    draft: {
      modelId: useDrafts((drafts) => drafts[draftKey]?.modelId),
      comparedModelIds: useDrafts((drafts) => drafts[draftKey]?.comparedModelIds),
      projectId: useDrafts((drafts) => drafts[draftKey]?.projectId),
      pendingOptions: useDrafts((drafts) => drafts[draftKey]?.pendingOptions),
    },
    loadedConversation: useLoadedConversations(({ loadedById }) => loadedById[draftKey]),
    listedConversation:
      useConversationList(({ byId }) => byId[draftKey]) ??
      (initialConversation?.id === draftKey ? initialConversation : undefined),
    lastOutboxEntry: useLastOutboxEntry(conversationId),
    workspace: useWorkspace(),
    modelState: useModelState(),
  });
}
