import { useLocation } from "../routing/navigation";
import { markOpenConversationRead } from "./read-receipts";
import {
  subscribeToAnswers,
  listSubscribedAnswerIds,
  hasStreamHandlerFailed,
  unsubscribeFromAnswer,
} from "../actions/generation-streams";
import { removeStreamState, useStreamStates } from "../stores/stream-store";
import { outboxMutations } from "../actions/outbox";
import { findOutboxEntry, useOutbox } from "../stores/outbox-store";
import { skipRetryDelays } from "../api/retry";
import { listRunningAnswerIds } from "../stores/loaded-conversation";
import { loadMessagePage, findLoadedConversation, useLoadedConversations } from "../stores/conversation-store";
import { subscribeToChanges } from "./change-events";
import { parseConversationId, getOpenConversationId } from "../routing/routes";

/**
 * Subscribes only to the running answers of the visible conversation, since a browser allows six connections to a
 * plain-HTTP server.
 */
function syncSubscriptions(): void {
  const conversationId = getOpenConversationId();
  const path = (conversationId && findLoadedConversation(conversationId)?.path) || [];
  const runningIds = path.flatMap(listRunningAnswerIds);
  const visibleRunningIds = document.hidden ? [] : runningIds;
  for (const id of listSubscribedAnswerIds())
    if (!visibleRunningIds.includes(id) && !findOutboxEntry(id)) unsubscribeFromAnswer(id);
  for (const id of Object.keys(useStreamStates.getState()))
    if ((!runningIds.includes(id) || hasStreamHandlerFailed(id)) && !findOutboxEntry(id)) removeStreamState(id);
  const answerIds = visibleRunningIds.filter(
    (id) => !listSubscribedAnswerIds().includes(id) && !hasStreamHandlerFailed(id),
  );
  if (conversationId && answerIds.length > 0)
    subscribeToAnswers({ conversationId, answerIds }).catch(() => loadMessagePage(conversationId));
  markOpenConversationRead();
}

/** Synchronizes this tab with the server while the page is visible. */
export function startLiveSync(): void {
  let changeStreamController = new AbortController();
  const openStreams = () => {
    if (!document.hidden) subscribeToChanges(changeStreamController.signal);
    syncSubscriptions();
  };
  // Reopens every stream, since after a screen lock or a network change a stream can be disconnected but still appear
  // open.
  const reopenStreams = () => {
    changeStreamController.abort();
    changeStreamController = new AbortController();
    if (!document.hidden) {
      for (const id of listSubscribedAnswerIds()) unsubscribeFromAnswer(id);
      outboxMutations.restartAttempts();
      skipRetryDelays();
    }
    openStreams();
  };
  document.addEventListener("visibilitychange", reopenStreams);
  addEventListener("online", reopenStreams);
  addEventListener("pageshow", (event) => event.persisted && reopenStreams());
  openStreams();

  // Defers `syncSubscriptions` to a microtask, since one update may change both `useLoadedConversations` and
  // `useOutbox`.
  const scheduleSync = () => queueMicrotask(syncSubscriptions);
  useLoadedConversations.subscribe(scheduleSync);
  useOutbox.subscribe(scheduleSync);

  let pageLoadController = new AbortController();
  useLocation.subscribe(({ path }, previousState) => {
    if (path === previousState.path) return;
    pageLoadController.abort();
    pageLoadController = new AbortController();
    const id = parseConversationId(path);
    const isCreationPending = useOutbox
      .getState()
      .entries.some((entry) => entry.conversationId === id && entry.createsConversation);
    if (id && !isCreationPending) void loadMessagePage(id, {}, pageLoadController.signal);
    scheduleSync();
  });
}
