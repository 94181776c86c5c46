import { isPermitted } from "@/protocol/conversation-policy";
import type { ConversationStore } from "../conversations/conversation-store";
import { TEMPORARY_LIFETIME_MS } from "../conversations/temporary-conversations";
import { AppError } from "../core/errors";
import type { GenerationRegistry } from "../generations/generation-registry";
import type { ConversationPurger } from "./conversation-purger";

/** Deletes, restores and expires conversations. */
export class ConversationDeletionService {
  constructor(
    private readonly deps: {
      conversations: ConversationStore;
      generationRegistry: GenerationRegistry;
      purger: ConversationPurger;
    },
  ) {}

  /**
   * Soft-deletes the conversation `id` and cancels its generations. A temporary conversation is purged immediately, and
   * any other when its undo window has expired.
   */
  async delete(id: string): Promise<void> {
    const { conversations, generationRegistry, purger } = this.deps;
    const row = conversations.find(id);
    conversations.commit(id, () => {
      // The tombstone prevents an in-flight first send from creating the conversation after its deletion.
      if (!row) conversations.addTombstone(id);
      return { deletedAt: row?.deletedAt ?? Date.now() };
    });
    const cancellation = generationRegistry.cancel(({ conversationId }) => conversationId === id);
    if (isPermitted("retain", row)) return;
    await cancellation;
    await purger.purgeImmediately(id);
  }

  restore(id: string): void {
    const { conversations } = this.deps;
    if (!conversations.find(id) || conversations.hasTombstone(id))
      throw new AppError("GONE", "It is too late to restore this conversation.");
    conversations.commit(id, { deletedAt: null });
  }

  /** Deletes the temporary conversations that have expired, then purges those whose undo window has expired. */
  async sweep(): Promise<void> {
    const { conversations, purger } = this.deps;
    for (const id of conversations.listIdleTemporaryIds(Date.now() - TEMPORARY_LIFETIME_MS)) await this.delete(id);
    await purger.purgeExpired();
  }
}
