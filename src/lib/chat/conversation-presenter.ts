import {
  MESSAGES_PER_PAGE,
  type Conversation,
  type ConversationList,
  type ConversationPage,
  type Message,
} from "@/protocol/conversation";
import type { ModelCatalog } from "../catalog/model-catalog";
import type { FileStore } from "../files/file-store";
import { getGenerationModelName, type GenerationStore } from "../conversations/generation-store";
import type { GenerationPresenter } from "../generations/generation-presenter";
import type { Ledger } from "../usage/ledger";
import type { ConversationStore, ListRequest } from "../conversations/conversation-store";
import { getCumulativeTokenCount, type MessageTree } from "../conversations/message-tree";
import type { ConversationRow, MessageRow } from "../conversations/tables";

/** Builds the API responses for conversations. */
export class ConversationPresenter {
  constructor(
    private readonly deps: {
      conversations: ConversationStore;
      messageTree: MessageTree;
      generations: GenerationStore;
      generationPresenter: GenerationPresenter;
      ledger: Ledger;
      files: FileStore;
      catalog: ModelCatalog;
    },
  ) {}

  listConversations(request: ListRequest): ConversationList {
    const { rows, nextCursor } = this.deps.conversations.list(request);
    return { conversations: rows.map(this.createConversationMapper(rows)), nextCursor };
  }

  getConversation(id: string): Conversation {
    const row = this.deps.conversations.get(id);
    return this.createConversationMapper([row])(row);
  }

  /**
   * Returns the last page of the active path among the depths from `since` (inclusive) to `before` (exclusive).
   * Defaults to the newest page.
   */
  getPage(id: string, { before = Infinity, since = 0 }: { before?: number; since?: number } = {}): ConversationPage {
    const { messageTree, catalog } = this.deps;
    const conversation = this.getConversation(id);
    const maxDepth = Math.min(before, conversation.messageCount) - 1;
    const minDepth = Math.max(since, maxDepth - MESSAGES_PER_PAGE + 1);
    const rows =
      conversation.leafId && maxDepth >= minDepth
        ? messageTree.getPath(messageTree.get(conversation.leafId), minDepth, maxDepth)
        : [];
    const idsByParent = messageTree.groupIdsByParent(id, minDepth, maxDepth);
    const { comparedAnswerIds } = this.deps.conversations.get(id);
    const addComparedAnswers = (message: Message): Message => {
      if (!comparedAnswerIds?.includes(message.id)) return message;
      const messagesById = messageTree.findMany(comparedAnswerIds);
      const comparedAnswers = comparedAnswerIds.flatMap((answerId) => messagesById.get(answerId) ?? []);
      return comparedAnswers.length > 1
        ? { ...message, compared: this.toMessages(comparedAnswers, idsByParent) }
        : message;
    };
    return {
      conversation,
      messages: this.toMessages(rows, idsByParent).map(addComparedAnswers),
      model: (conversation.modelId && catalog.get(conversation.modelId)) || null,
    };
  }

  /** Returns the page centered on `messageId`, which must be on the active path. */
  getPageAround(messageId: string): ConversationPage {
    const { conversationId, depth } = this.deps.messageTree.get(messageId);
    return this.getPage(conversationId, { before: depth + MESSAGES_PER_PAGE / 2 });
  }

  /**
   * Loads the related data for all `rows` in a few queries, and returns a function that maps a row to a `Conversation`.
   */
  private createConversationMapper(rows: ConversationRow[]): (row: ConversationRow) => Conversation {
    const { messageTree, ledger, generations } = this.deps;
    const leaves = messageTree.findMany(rows.flatMap(({ leafId }) => leafId ?? []));

    const runningGenerations = Map.groupBy(generations.listUnfinished(), ({ conversationId }) => conversationId);
    return (row) => {
      const leaf = row.leafId ? leaves.get(row.leafId) : undefined;
      return {
        id: row.id,
        title: row.title,
        revision: row.revision,
        pinned: row.pinned,
        archived: row.archived,
        updatedAt: row.updatedAt,
        leafId: row.leafId,
        modelId: row.modelId,
        modelName: row.modelName,
        options: row.options,
        importedFrom: row.importedFrom,
        projectId: row.projectId,
        temporary: row.temporary,
        unread: row.unread,
        messageCount: leaf ? leaf.depth + 1 : 0,
        pathTokens: leaf ? getCumulativeTokenCount(leaf) : 0,
        running: runningGenerations.has(row.id),
        runningAnswers: runningGenerations
          .get(row.id)
          ?.map((answer) => ({ id: answer.id, modelName: getGenerationModelName(answer) })),
        spend: ledger.getConversationSpend(row.id),
      };
    };
  }

  private toMessages(rows: MessageRow[], idsByParent: Map<string | null, string[]>): Message[] {
    const ids = rows.map(({ id }) => id);
    const generations = this.deps.generationPresenter.getGenerations(ids);
    const files = this.deps.files.getAttachmentsByMessage(ids);
    return rows.map(({ id, parentId, depth, role, text, createdAt, pinned }) => {
      const siblingIds = idsByParent.get(parentId) ?? [];
      return {
        id,
        parentId,
        depth,
        role,
        text,
        createdAt,
        siblingIds: siblingIds.length > 1 ? siblingIds : undefined,
        files: files.get(id),
        pinned: pinned || undefined,
        generation: generations.get(id),
      };
    });
  }
}
