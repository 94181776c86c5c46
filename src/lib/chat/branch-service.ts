import type { ConversationChanges, ConversationStore } from "../conversations/conversation-store";
import { getGenerationModelName, type GenerationStore } from "../conversations/generation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { GenerationRegistry } from "../generations/generation-registry";

/** Changes the active branch of a conversation. */
export class BranchService {
  constructor(
    private readonly deps: {
      conversations: ConversationStore;
      messageTree: MessageTree;
      generations: GenerationStore;
      generationRegistry: GenerationRegistry;
    },
  ) {}

  /** Activates the branch through `messageId`, unless that message is on the active path. */
  activateBranch(messageId: string): void {
    const { conversations, messageTree } = this.deps;
    const message = messageTree.get(messageId);
    const { id, leafId } = conversations.get(message.conversationId);
    if (leafId && messageTree.isOnPath(message, messageTree.get(leafId))) return;
    conversations.commit(id, () => ({ leafId: messageTree.selectBranch(messageId) }));
  }

  /** Ends a comparison by activating the answer `messageId`, whose model becomes the conversation's model. */
  selectComparedAnswer(messageId: string): void {
    const { conversations, messageTree, generations, generationRegistry } = this.deps;
    const conversation = conversations.get(messageTree.get(messageId).conversationId);
    const { comparedAnswerIds } = conversation;
    // Cancels the other compared answers, which would keep incurring cost with no visible Stop button.
    if (comparedAnswerIds?.includes(messageId))
      void generationRegistry.cancel(({ id }) => id !== messageId && comparedAnswerIds.includes(id));
    const generation = generations.find(messageId);
    const modelChanges: ConversationChanges =
      generation && conversation.modelId
        ? { modelId: generation.openrouterModelId, modelName: getGenerationModelName(generation) }
        : {};
    conversations.commit(conversation.id, () => ({
      comparedAnswerIds: null,
      leafId: messageTree.selectBranch(messageId),
      ...modelChanges,
    }));
  }
}
