import { setTimeout as sleep } from "node:timers/promises";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { ChangeFeed } from "../core/change-feed";
import type { GenerationEvent } from "../generations/generation-events";
import type { ConversationPresenter } from "./conversation-presenter";

/** Publishes the committed changes of conversations to all connected clients. */
export class ConversationAnnouncer {
  constructor(
    private readonly deps: {
      conversations: ConversationStore;
      messageTree: MessageTree;
      presenter: ConversationPresenter;
      changeFeed: ChangeFeed;
    },
  ) {}

  /** Publishes the current state of the conversation, or its removal. `messageId` is the message that changed. */
  announceChange(conversationId: string, messageId?: string): void {
    const { conversations, messageTree, presenter, changeFeed } = this.deps;
    changeFeed.publish(() => {
      if (conversations.find(conversationId)?.deletedAt !== null)
        return { type: "conversation.removed", conversationId };
      const depth = messageId ? messageTree.find(messageId)?.depth : undefined;
      return { type: "conversation.changed", conversation: presenter.getConversation(conversationId), depth };
    });
  }

  /** Publishes the start of `generationId` in a later event loop task, so that the upstream request is sent first. */
  async announceGenerationStart({ conversationId, generationId }: GenerationEvent): Promise<void> {
    await sleep();
    this.announceChange(conversationId, generationId);
  }
}
