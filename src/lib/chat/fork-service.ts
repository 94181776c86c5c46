import { randomUUID } from "node:crypto";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Attachment } from "@/protocol/files";
import { isPermitted } from "@/protocol/conversation-policy";
import type { SummaryStore } from "../conversations/summary-store";
import type { Database } from "../db/database";
import type { FileStore } from "../files/file-store";
import { getGenerationModelName, type GenerationStore } from "../conversations/generation-store";
import { AppError } from "../core/errors";
import type { SearchIndex } from "../search/search-index";
import type { ConversationStore } from "../conversations/conversation-store";
import { getForkTitle } from "./derived-title";
import type { MessageTree } from "../conversations/message-tree";
import { isPartiallyWritten, purgeInBatches } from "../conversations/purge";
import type { MessageRow } from "../conversations/tables";

// The duration of one copy transaction. Each commit adds a search index segment, but each transaction blocks live
// streams.
const COPY_BATCH_DURATION_MS = 10;

export class ForkService {
  private readonly pendingForks = new Map<string, Promise<void>>();

  constructor(
    private readonly deps: {
      db: Database;
      conversations: ConversationStore;
      messageTree: MessageTree;
      generations: GenerationStore;
      searchIndex: SearchIndex;
      files: FileStore;
      summaries: SummaryStore;
    },
  ) {}

  /**
   * Copies the path from the root to `messageId` into a new conversation. The client generates `forkId`, which makes
   * the call idempotent.
   */
  fork(messageId: string, forkId: string): Promise<void> {
    const { reservedIds } = this.deps.conversations;
    return this.pendingForks.getOrInsertComputed(forkId, () => {
      reservedIds.add(forkId);
      return this.copyPath(messageId, forkId).finally(() => {
        reservedIds.delete(forkId);
        this.pendingForks.delete(forkId);
      });
    });
  }

  private async copyPath(messageId: string, forkId: string): Promise<void> {
    const { db, conversations, messageTree, searchIndex, summaries } = this.deps;
    const existingFork = conversations.find(forkId);
    if (existingFork?.deletedAt === null) return;
    if (isPartiallyWritten(existingFork)) {
      // `existingFork` is a partial copy from an attempt that crashed, so it is purged before copying again.
      conversations.addTombstone(forkId);
      await purgeInBatches(this.deps, forkId);
    } else if (existingFork || conversations.hasTombstone(forkId))
      throw new AppError("CONFLICT", "This conversationId is already in use.");
    const leaf = messageTree.get(messageId);
    const sourceConversation = conversations.get(leaf.conversationId);
    if (!isPermitted("fork", sourceConversation))
      throw new AppError("INVALID_REQUEST", "A temporary conversation cannot be forked.");
    const path = messageTree.getPath(leaf, 0, leaf.depth);
    const title = getForkTitle(sourceConversation.title);
    const { modelId, modelName } = this.findLastModel(path) ?? sourceConversation;
    const { options, projectId, titlePromptId } = sourceConversation;

    db.transaction(() =>
      conversations.reserve(forkId, title, { modelId, modelName, options, projectId, isTitleFinal: true }),
    );
    const copyIds = await this.copyMessages(path, forkId);
    conversations.commit(forkId, () => {
      summaries.copy(sourceConversation.id, forkId, copyIds);
      searchIndex.indexTitle(forkId, title);
      return { deletedAt: null, leafId: copyIds.get(messageId), titlePromptId: copyIds.get(titlePromptId ?? "") };
    });
  }

  /**
   * Copies `path` in transactions of `COPY_BATCH_DURATION_MS`, and returns the id of each copy by source message id.
   */
  private async copyMessages(path: MessageRow[], forkId: string): Promise<Map<string, string>> {
    const { db, files } = this.deps;
    const filesByMessageId = files.getAttachmentsByMessage(path.map(({ id }) => id));
    const copyIds = new Map<string, string>();
    let parent: MessageRow | null = null;
    while (copyIds.size < path.length) {
      await yieldToEventLoop();
      db.transaction(() => {
        const deadlineMs = performance.now() + COPY_BATCH_DURATION_MS;
        for (const message of path.slice(copyIds.size)) {
          parent = this.copyMessage(message, filesByMessageId.get(message.id) ?? [], forkId, parent);
          copyIds.set(message.id, parent.id);
          if (performance.now() >= deadlineMs) break;
        }
      });
    }
    return copyIds;
  }

  /** Returns the model of the last answer in `path`. Imported answers name no catalog model and are skipped. */
  private findLastModel(path: MessageRow[]): { modelId: string; modelName: string } | undefined {
    for (const { id, role } of path.toReversed()) {
      const generation = role === "assistant" ? this.deps.generations.find(id) : undefined;
      if (!generation || generation.importedFrom) continue;
      return { modelId: generation.openrouterModelId, modelName: getGenerationModelName(generation) };
    }
    return undefined;
  }

  private copyMessage(
    { id, role, text, createdAt, fileTokens, pinned }: MessageRow,
    attachments: Attachment[],
    conversationId: string,
    parent: MessageRow | null,
  ): MessageRow {
    const { messageTree, searchIndex, generations, files } = this.deps;
    // A shared id prefix keeps the inserts on the same pages of each index.
    const copyId = conversationId.slice(0, 8) + randomUUID().slice(8);
    const copiedMessage = messageTree.add({
      id: copyId,
      conversationId,
      parent,
      role,
      text,
      createdAt,
      fileTokens,
      pinned,
    });
    searchIndex.indexMessage(copiedMessage);
    generations.copy(id, copiedMessage.id, conversationId);
    files.attach(copiedMessage.id, attachments);
    return copiedMessage;
  }
}
