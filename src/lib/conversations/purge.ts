import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Database } from "../db/database";
import type { ConversationStore } from "./conversation-store";
import type { MessageTree } from "./message-tree";
import type { ConversationRow } from "./tables";

const MESSAGES_PER_BATCH = 200;

interface PurgeDependencies {
  db: Database;
  conversations: ConversationStore;
  messageTree: MessageTree;
}

/** Returns whether a fork or import reserved `conversation` and has not finished writing it. */
export const isPartiallyWritten = (conversation: ConversationRow | undefined) =>
  conversation !== undefined && conversation.deletedAt !== null && conversation.leafId === null;

/**
 * Deletes the next batch of the tombstoned conversation `id`, and returns whether to call again. Stops if a fork or
 * import has reserved `id` again since, which removes the tombstone.
 */
export function purgeNextBatch({ db, conversations, messageTree }: PurgeDependencies, id: string): boolean {
  return db.transaction(() => {
    if (!conversations.hasTombstone(id)) return false;
    const hasMessages = () => messageTree.listChildren(id, null).length > 0;
    // A conversation whose messages were all deleted by the user also has no leaf, and must keep its tombstone.
    const isPartialCopy = isPartiallyWritten(conversations.find(id)) && hasMessages();
    messageTree.deleteDeepestMessages(id, MESSAGES_PER_BATCH);
    if (hasMessages()) return true;
    // A partial copy was never visible to the user, so a retry may reuse its id.
    if (isPartialCopy) conversations.removeTombstone(id);
    conversations.delete(id);
    return false;
  });
}

/** Deletes all rows of the tombstoned conversation `id`, and yields between batches so that live streams continue. */
export async function purgeInBatches(dependencies: PurgeDependencies, id: string): Promise<void> {
  for (;;) {
    const hasMoreRows = purgeNextBatch(dependencies, id);
    if (!hasMoreRows) return;
    await yieldToEventLoop();
  }
}
