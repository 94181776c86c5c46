import { useMemo } from "react";
import type { Conversation, Message } from "@/protocol/conversation";
import { findLoadedConversation, useLoadedConversations } from "./conversation-store";
import { getFocusedPane, useFocusedPanes } from "./focused-pane-store";
import { useInitialData } from "./initial-data";
import { hasRunningAnswer, type LoadedConversation } from "./loaded-conversation";
import { replacePathSuffix } from "./merge-page";
import { buildOptimisticMessages } from "./optimistic-messages";
import {
  findLastOutboxEntry,
  hasPendingStop,
  useLastOutboxEntry,
  usePendingStops,
  type OutboxEntry,
} from "./outbox-store";

type Path = LoadedConversation["path"];

const EMPTY_PATH: Path = [];

export function useConversation(id: string | null): Conversation | undefined {
  const initialConversation = useInitialData().page?.conversation;
  return useLoadedConversations(({ loadedById, isMissingById }) => {
    if (!id || isMissingById[id]) return undefined;
    return loadedById[id]?.conversation ?? (initialConversation?.id === id ? initialConversation : undefined);
  });
}

/** Omits a regeneration that was stopped before it started, so that the previous answer is displayed immediately. */
const omitStoppedRegeneration = (entry: OutboxEntry | undefined, pendingStops = usePendingStops.getState()) =>
  entry && (entry.prompt || !hasPendingStop(entry.id, pendingStops)) ? entry : undefined;

const buildActivePath = (confirmedPath: Path, entry: OutboxEntry | undefined) =>
  entry ? replacePathSuffix(confirmedPath, buildOptimisticMessages(entry, confirmedPath)) : confirmedPath;

/** Returns the confirmed messages of conversation `id`, followed by the optimistic messages of its outbox entry. */
export const getActivePath = (id: string | null): Path =>
  buildActivePath(
    findLoadedConversation(id ?? "")?.path ?? EMPTY_PATH,
    omitStoppedRegeneration(findLastOutboxEntry(id)),
  );

export function useActivePath(id: string | null): Path {
  const confirmedPath = useLoadedConversations(({ loadedById }) => loadedById[id ?? ""]?.path ?? EMPTY_PATH);
  const lastEntry = useLastOutboxEntry(id);
  const displayedEntry = usePendingStops((stops) => omitStoppedRegeneration(lastEntry, stops));
  return useMemo(() => buildActivePath(confirmedPath, displayedEntry), [confirmedPath, displayedEntry]);
}

/** Returns the message that the next prompt follows: in a comparison, the focused answer. */
export function useNextParent(id: string | null): Message | undefined {
  const leaf = useActivePath(id).at(-1);
  return useFocusedPanes((focusedIdsByPromptId) => leaf && getFocusedPane(leaf, focusedIdsByPromptId));
}

/**
 * Returns true while conversation `id` has an outbox entry or a running answer at the end of its path. Another request
 * would hide that answer while it is still running and billed.
 */
export function useIsBusy(id: string): boolean {
  const isSending = useLastOutboxEntry(id) !== undefined;
  return useLoadedConversations(({ loadedById }) => hasRunningAnswer(loadedById[id]?.path.at(-1))) || isSending;
}

export function isConversationBusy(id: string): boolean {
  return findLastOutboxEntry(id) !== undefined || hasRunningAnswer(findLoadedConversation(id)?.path.at(-1));
}
