import type { ConversationPage, Message } from "@/protocol/conversation";
import { getComparedMessages, isMessageRunning, type LoadedConversation } from "./loaded-conversation";

/**
 * Merges a fetched message with `existingMessage`. Reuses the existing object if nothing changed, to avoid a re-render.
 */
function mergeMessage(existingMessage: Message | undefined, { compared, ...fetchedMessage }: Message): Message {
  const reuseIfEqual = (previousMessage: Message | undefined, nextMessage: Message) =>
    previousMessage && JSON.stringify(previousMessage) === JSON.stringify(nextMessage) ? previousMessage : nextMessage;
  const reconcileMessage = (message: Message) => {
    const previousMessage = getComparedMessages(existingMessage).find(({ id }) => id === message.id);
    // The stream can finish an answer before an earlier page request returns, so a finished message is never replaced
    // by a running version.
    return previousMessage && isMessageRunning(message) && !isMessageRunning(previousMessage)
      ? previousMessage
      : reuseIfEqual(previousMessage, message);
  };
  return compared
    ? reuseIfEqual(existingMessage, { ...reconcileMessage(fetchedMessage), compared: compared.map(reconcileMessage) })
    : reconcileMessage(fetchedMessage);
}

export function mergePage(
  loadedConversation: LoadedConversation | undefined,
  { conversation, messages }: ConversationPage,
): LoadedConversation {
  if (loadedConversation && conversation.revision < loadedConversation.revision) return loadedConversation;
  const existingPath = loadedConversation?.path ?? [];
  // If the parent of a fetched message is in `existingPath`, all loaded ancestors are on the new path too.
  const lastLinkedMessage = messages.findLast(
    ({ depth, parentId }) => parentId !== null && existingPath[depth - 1]?.id === parentId,
  );
  const retainedCount =
    loadedConversation?.leafId === conversation.leafId ? existingPath.length : (lastLinkedMessage?.depth ?? 0);

  const path = Array.from({ length: conversation.messageCount }, (_, depth) =>
    depth < retainedCount ? existingPath[depth] : undefined,
  );
  for (const message of messages) path[message.depth] = mergeMessage(existingPath[message.depth], message);
  return { conversation, revision: conversation.revision, path, leafId: conversation.leafId };
}

/** Returns `path` with the consecutive messages of `suffix` replacing everything from their depth on. */
export function replacePathSuffix(path: LoadedConversation["path"], suffix: Message[]): LoadedConversation["path"] {
  const [firstMessage] = suffix;
  if (!firstMessage) return path;
  const isParentOnPath = firstMessage.parentId === null || path[firstMessage.depth - 1]?.id === firstMessage.parentId;
  return [
    ...Array.from({ length: firstMessage.depth }, (_, depth) => (isParentOnPath ? path[depth] : undefined)),
    ...suffix,
  ];
}
