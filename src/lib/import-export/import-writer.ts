import { getTableColumns } from "drizzle-orm";
import { ConversationStore } from "../conversations/conversation-store";
import { MessageTree } from "../conversations/message-tree";
import { purgeNextBatch } from "../conversations/purge";
import { generations, summaries, type GenerationRow, type MessageRow } from "../conversations/tables";
import type { Database } from "../db/database";
import { prepareInsert } from "../db/prepare-insert";
import { sanitizeText } from "../db/sanitize-text";
import type { FileStore } from "../files/file-store";
import type { ProjectStore } from "../projects/project-store";
import { AppError } from "../core/errors";
import { SearchIndex } from "../search/search-index";
import { tokenizeForIndex } from "../search/tokenizer";
import type { IncomingConversation, IncomingMessage, ExportedLedgerEntry } from "./export-format";
import type { FileImporter, ImportedFile } from "./file-importer";
import { toConversationFields, toGenerationRow } from "./import-mappers";
import { LedgerWriter } from "./ledger-writer";

// A running server blocks on each transaction, so slow work runs between transactions. Smaller transactions would spend
// most of their time merging the search index.
const ROWS_PER_TRANSACTION = 1000;
const CHARACTERS_PER_TRANSACTION = 1_000_000;

interface WriteResult {
  /** The result for the whole conversation, or undefined if further parts of the conversation follow. */
  outcome: "added" | "extended" | "unchanged" | undefined;
  messageCount: number;
  missingFileCount: number;
}

interface PreparedMessage extends Omit<IncomingMessage, "files"> {
  files: ImportedFile[];
  searchTerms: string;
}

const formatMissingFileNote = (name: string) => `(File not imported: ${name})`;
const sumFileTokens = (files: ImportedFile[]) => files.reduce((sum, file) => sum + file.tokens, 0);
const createInvalidConversationError = (reason: string) => new AppError("INVALID_REQUEST", reason);

/**
 * Inserts the imported records that the database does not have, in batched transactions. Does not overwrite existing
 * records.
 */
export class ImportWriter {
  private readonly conversationStore;
  private readonly messageTree;
  private readonly searchIndex;
  private readonly selectConversationId;
  private readonly insertGeneration;
  private readonly ledgerWriter;
  private readonly pendingWrites: (() => void)[] = [];
  /** Ids of the conversations and messages in `pendingWrites`, which database lookups do not find yet. */
  private readonly pendingIds = new Set<string>();
  private pendingCharacterCount = 0;
  private readonly unindexedMessages: [MessageRow, searchTerms: string][] = [];

  constructor(
    private readonly db: Database,
    private readonly fileStore: FileStore,
    private readonly fileImporter: FileImporter,
    private readonly projectStore: ProjectStore,
  ) {
    this.conversationStore = new ConversationStore(db);
    this.messageTree = new MessageTree(db);
    this.searchIndex = new SearchIndex(db);
    this.selectConversationId = db.$client
      .prepare<[string], string>("select conversation_id from messages where id = ?")
      .pluck();
    this.insertGeneration = prepareInsert<GenerationRow>(db, generations, getTableColumns(generations));
    this.ledgerWriter = new LedgerWriter(db);
  }

  async write(conversation: IncomingConversation): Promise<WriteResult> {
    const { conversationStore, searchIndex, pendingWrites, pendingIds } = this;
    const { id, title, leafId, updatedAt, messages, ledger = [], continues } = conversation;
    if ([conversation, ...messages].some((record) => pendingIds.has(record.id))) this.flush();
    this.finishPurge(id);
    const existingConversation = conversationStore.find(id);
    const newMessages = this.selectNewMessages(messages, id, continues ? null : leafId);
    const isNew = !existingConversation || existingConversation.deletedAt !== null;

    let missingFileCount = 0;
    const repairedMessageCount = existingConversation ? await this.attachPreviouslyMissingFiles(messages) : 0;
    const insertedRows = new Map<string, MessageRow>();

    if (isNew) pendingWrites.push(() => conversationStore.reserve(id, title));
    for (const message of newMessages) {
      const preparedMessage = await this.prepareMessage(message, () => missingFileCount++);
      this.pendingCharacterCount += preparedMessage.text.length + (preparedMessage.generation?.reasoning.length ?? 0);
      this.enqueueWrite(
        () => insertedRows.set(message.id, this.insertMessage(preparedMessage, id, insertedRows)),
        message.id,
      );
    }
    for (const entry of ledger) this.writeLedgerEntry(entry);

    this.enqueueWrite(() => {
      if (continues) return;
      if (!conversationStore.find(id)) throw new Error(`Conversation ${id} was purged during the import.`);
      const isNewer = newMessages.length > 0 && updatedAt > (existingConversation?.updatedAt ?? 0);
      if (!existingConversation?.leafId) {
        conversationStore.commit(id, {
          ...toConversationFields(conversation),
          projectId: this.projectStore.find(conversation.projectId)?.id,
          deletedAt: null,
        });
        searchIndex.indexTitle(id, title);
      } else if (isNew || newMessages.length + repairedMessageCount > 0) {
        conversationStore.commit(id, isNewer ? { deletedAt: null, leafId, updatedAt } : { deletedAt: null });
      }
    }, id);
    return {
      outcome: continues
        ? undefined
        : isNew
          ? "added"
          : newMessages.length + repairedMessageCount > 0
            ? "extended"
            : "unchanged",
      messageCount: newMessages.length,
      missingFileCount,
    };
  }

  writeLedgerEntry(entry: ExportedLedgerEntry): void {
    this.enqueueWrite(() => this.ledgerWriter.mergeEntry(entry), "");
  }

  /** Commits `pendingWrites` in one transaction. Queued records are not persisted until this is called. */
  flush(): void {
    this.pendingIds.clear();
    this.pendingCharacterCount = 0;
    const writes = this.pendingWrites.splice(0);
    this.db.transaction(() => {
      for (const applyWrite of writes) applyWrite();
      // Indexes the messages after all other writes, because SQLite flushes the FTS index whenever an update occurs
      // between two index insertions.
      for (const [row, searchTerms] of this.unindexedMessages.splice(0))
        this.searchIndex.indexMessage(row, searchTerms);
    });
  }

  /**
   * Completes a purge of the conversation `id` that the server has started, so that the whole conversation is imported
   * again.
   */
  private finishPurge(id: string): void {
    const { db, conversationStore, messageTree } = this;
    let hasMore = conversationStore.find(id) !== undefined && conversationStore.hasTombstone(id);
    while (hasMore) hasMore = purgeNextBatch({ db, conversations: conversationStore, messageTree }, id);
  }

  private enqueueWrite(applyWrite: () => void, id: string): void {
    this.pendingIds.add(id);
    this.pendingWrites.push(applyWrite);
    if (this.pendingWrites.length >= ROWS_PER_TRANSACTION || this.pendingCharacterCount >= CHARACTERS_PER_TRANSACTION)
      this.flush();
  }

  /**
   * Attaches files that were missing from an earlier import, as when conversations.json was imported before its zip.
   * Returns the number of updated messages.
   */
  private async attachPreviouslyMissingFiles(messages: IncomingMessage[]): Promise<number> {
    let repairedMessageCount = 0;
    for (const message of messages) {
      const existingMessage = message.files.length > 0 ? this.messageTree.find(message.id) : undefined;
      if (!existingMessage) continue;
      let { text } = existingMessage;
      const importedFiles: ImportedFile[] = [];
      for (const file of message.files) {
        const missingFileNote = sanitizeText(formatMissingFileNote(file.name));
        const importedFile =
          text.includes(missingFileNote) &&
          !this.fileStore
            .getAttachmentsByMessage([existingMessage.id])
            .get(existingMessage.id)
            ?.some(({ name }) => name === file.name) &&
          (await this.fileImporter.importFile(file, message.role));
        if (!importedFile) continue;
        importedFiles.push(importedFile);
        text = text.replace(text.includes(`\n\n${missingFileNote}`) ? `\n\n${missingFileNote}` : missingFileNote, "");
      }
      if (importedFiles.length === 0) continue;
      repairedMessageCount++;
      this.enqueueWrite(() => {
        this.messageTree.setText(existingMessage.id, text);
        this.messageTree.addFileTokens(existingMessage.id, sumFileTokens(importedFiles));
        this.fileStore.attach(existingMessage.id, importedFiles);
        this.unindexedMessages.push([existingMessage, tokenizeForIndex(text)]);
      }, existingMessage.id);
    }
    return repairedMessageCount;
  }

  /**
   * Returns the `messages` that are not stored yet. Also validates the tree, so that an invalid conversation is
   * rejected before any write.
   */
  private selectNewMessages(
    messages: IncomingMessage[],
    conversationId: string,
    leafId: string | null,
  ): IncomingMessage[] {
    const visitedIds = new Set<string>();
    const isValidReference = (id: string | null) =>
      id === null || visitedIds.has(id) || this.selectConversationId.get(id) === conversationId;
    const newMessages: IncomingMessage[] = [];
    for (const message of messages) {
      const { id, parentId } = message;
      if (visitedIds.has(id) || !isValidReference(parentId))
        throw createInvalidConversationError("Its messages do not form a tree.");
      visitedIds.add(id);
      const storedConversationId = this.selectConversationId.get(id);
      if (storedConversationId && storedConversationId !== conversationId)
        throw createInvalidConversationError("One of its messages belongs to another conversation.");
      if (!storedConversationId) newMessages.push(message);
    }
    if (!isValidReference(leafId)) throw createInvalidConversationError("Its last message is missing.");
    return newMessages;
  }

  private async prepareMessage(message: IncomingMessage, onMissingFile: () => void): Promise<PreparedMessage> {
    let { text } = message;
    const files: ImportedFile[] = [];
    for (const file of message.files) {
      const importedFile = await this.fileImporter.importFile(file, message.role);
      if (importedFile) files.push(importedFile);
      else {
        text = `${text}${text && "\n\n"}${formatMissingFileNote(file.name)}`;
        onMissingFile();
      }
    }
    return { ...message, text, files, searchTerms: tokenizeForIndex(text) };
  }

  private insertMessage(
    message: PreparedMessage,
    conversationId: string,
    insertedRows: Map<string, MessageRow>,
  ): MessageRow {
    const { id, parentId, files, searchTerms, generation, summary } = message;
    const parent = parentId ? (insertedRows.get(parentId) ?? this.messageTree.find(parentId)) : null;
    // Throws a plain `Error`: an `AppError` would be reported against one conversation, although the whole batch is
    // rolled back.
    if (parent === undefined) throw new Error("A message was deleted during the import.");
    const row = this.messageTree.add({
      id,
      conversationId,
      parent,
      role: message.role,
      text: message.text,
      createdAt: message.createdAt,
      selectedAt: message.chosenAt,
      pinned: message.pinned,
      fileTokens: sumFileTokens(files),
    });
    this.unindexedMessages.push([row, searchTerms]);
    this.fileStore.attach(id, files);
    if (generation) this.insertGeneration(toGenerationRow(generation, id, conversationId));
    if (summary)
      this.db
        .insert(summaries)
        .values({ modelName: summary.modelName, text: summary.text, messageId: id, conversationId, depth: row.depth })
        .run();
    return row;
  }
}
