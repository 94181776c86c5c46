import { deriveTitleFromPrompt } from "@/protocol/conversation";
import type { ConversationChanges, ConversationStore } from "../conversations/conversation-store";
import type { GenerationStore } from "../conversations/generation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { FileStore } from "../files/file-store";
import type { GenerationRegistry } from "../generations/generation-registry";
import type { RecordingService } from "../recordings/recording-service";
import type { SearchIndex } from "../search/search-index";
import { getPromptTitle, isTitleDerivedFrom } from "./derived-title";

/** Deletes a branch, and the title and recordings that quote it. */
export class BranchDeletionService {
  constructor(
    private readonly deps: {
      conversations: ConversationStore;
      messageTree: MessageTree;
      generations: GenerationStore;
      generationRegistry: GenerationRegistry;
      files: FileStore;
      searchIndex: SearchIndex;
      recordings: RecordingService;
    },
  ) {}

  /**
   * Deletes `messageId` and its descendants. If they include the active leaf, activates the most recently selected
   * sibling, or else the parent.
   */
  delete(messageId: string): void {
    const { conversations, messageTree, generations, generationRegistry, files, recordings } = this.deps;
    if (!messageTree.find(messageId) && conversations.hasTombstone(messageId)) return;
    const message = messageTree.get(messageId);
    const { conversationId, parentId } = message;
    const conversation = conversations.get(conversationId);
    const isTitleSource = isTitleDerivedFrom(files, conversation, message);
    let deletedIds = new Set<string>();
    conversations.commit(conversationId, () => {
      deletedIds = new Set(messageTree.deleteBranch(messageId));
      conversations.addTombstone(messageId);
      const [sibling] = messageTree.listChildren(conversationId, parentId).sort((a, b) => b.selectedAt - a.selectedAt);
      const changes = isTitleSource ? this.resetTitle(conversationId, sibling?.id) : {};
      if (conversation.leafId && deletedIds.has(conversation.leafId))
        changes.leafId = sibling ? messageTree.selectBranch(sibling.id) : parentId;
      return changes;
    });
    // The recording of a merge request quotes its source answers, so it is deleted too.
    const mergedAnswerIds = messageTree
      .listChildren(conversationId, parentId)
      .map(({ id }) => id)
      .filter((id) => generations.find(id)?.mergedIds?.includes(messageId));
    void recordings.deleteGenerations(conversationId, [...deletedIds, ...mergedAnswerIds]);
    void generationRegistry.cancel(({ id }) => deletedIds.has(id));
  }

  /**
   * Indexes the title of the remaining first prompt `promptId`, or the default title if `promptId` is undefined, and
   * returns the columns to update.
   */
  private resetTitle(conversationId: string, promptId: string | undefined): ConversationChanges {
    const { messageTree, files, searchIndex } = this.deps;
    const title = promptId ? getPromptTitle(files, messageTree.get(promptId)) : deriveTitleFromPrompt("");
    searchIndex.indexTitle(conversationId, title);
    return { title, isTitleFinal: false, titlePromptId: null };
  }
}
