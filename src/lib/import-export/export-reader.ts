import { and, eq, getTableColumns, gt, inArray, isNull, sql } from "drizzle-orm";
import { conversations, generations, messages, summaries, type ConversationRow } from "../conversations/tables";
import type { Database } from "../db/database";
import { files, messageFiles } from "../files/tables";
import { savedReasoningSql, savedTextSql } from "../conversations/chunk-sql";
import { generationUsage as usage } from "../usage/tables";
import { type ExportedConversation, type ExportedFile, type ExportedLedgerEntry } from "./export-format";
import { toExportedConversation, toExportedFile, toExportedLedgerEntry, toExportedMessage } from "./export-mappers";
import { buildPermittedSql } from "../conversations/policy-sql";

const LEDGER_ENTRIES_PER_READ = 1000;
// 4 million characters leave a margin for JSON escapes and multibyte characters within the import's 50 MB item limit.
const CHARACTERS_PER_PART = 4_000_000;
const MESSAGE_OVERHEAD_CHARACTERS = 800;

/**
 * Splits a conversation into parts of about `CHARACTERS_PER_PART`, so that each part is within the import's item size
 * limit.
 */
export function splitConversation({
  messages: allMessages,
  ledger = [],
  ...conversation
}: ExportedConversation): ExportedConversation[] {
  const parts: ExportedConversation[] = [];
  let remainingCharacters = 0;
  const allocatePart = (characterCount: number) => {
    let part = parts.at(-1);
    if (!part || remainingCharacters <= 0) {
      if (part) part.continues = true;
      part = { ...conversation, messages: [] };
      parts.push(part);
      remainingCharacters = CHARACTERS_PER_PART;
    }
    remainingCharacters -= characterCount + MESSAGE_OVERHEAD_CHARACTERS;
    return part;
  };
  allocatePart(0);
  for (const message of allMessages) {
    const { text, generation, files: attachedFiles } = message;
    allocatePart(
      attachedFiles.reduce(
        (sum, file) => sum + (file.text?.length ?? 0),
        text.length + (generation?.reasoning.length ?? 0),
      ),
    ).messages.push(message);
  }
  for (const entry of ledger) (allocatePart(0).ledger ??= []).push(entry);
  return parts;
}

/** Reads conversations and ledger entries from the database in the export format. */
export class ExportReader {
  private readonly selectMessages;
  private readonly selectFiles;

  constructor(private readonly db: Database) {
    const conversationCondition = eq(messages.conversationId, sql.placeholder("id"));
    this.selectMessages = db
      .select({
        message: { ...getTableColumns(messages), text: savedTextSql },
        generation: generations,
        reasoning: savedReasoningSql,
        summary: summaries,
      })
      .from(messages)
      .leftJoin(generations, eq(generations.id, messages.id))
      .leftJoin(summaries, eq(summaries.messageId, messages.id))
      .where(conversationCondition)
      .orderBy(messages.seq)
      .prepare();
    this.selectFiles = db
      .select({ messageId: messages.id, name: messageFiles.name, file: files })
      .from(messages)
      .innerJoin(messageFiles, eq(messageFiles.messageId, messages.id))
      .innerJoin(files, eq(files.id, messageFiles.fileId))
      .where(conversationCondition)
      .orderBy(sql`message_files.rowid`)
      .prepare();
  }

  listConversations(): ConversationRow[] {
    return this.db
      .select()
      .from(conversations)
      .where(and(isNull(conversations.deletedAt), sql.raw(buildPermittedSql("export"))))
      .orderBy(conversations.seq)
      .all();
  }

  /** Returns the conversation with the messages of all its branches. */
  readConversation(row: ConversationRow): ExportedConversation {
    const filesByMessage = new Map<string, ExportedFile[]>();
    for (const { messageId, name, file } of this.selectFiles.all({ id: row.id }))
      filesByMessage.getOrInsert(messageId, []).push(toExportedFile(file, name));
    const exportedMessages = this.selectMessages
      .all({ id: row.id })
      .map(({ message, generation, reasoning, summary }) =>
        toExportedMessage(
          message,
          filesByMessage.get(message.id) ?? [],
          generation && { ...generation, reasoning },
          summary,
        ),
      );
    return toExportedConversation(row, exportedMessages);
  }

  /**
   * Returns the ledger entries of the conversation, and of the original generations that its forked answers were copied
   * from.
   */
  listLedgerEntries({ id, messages: allMessages }: ExportedConversation): ExportedLedgerEntry[] {
    const originIdsJson = JSON.stringify(allMessages.flatMap(({ generation }) => generation?.originId ?? []));
    const generationIdsQuery = sql`(select generation_id from generation_usage where refused in (0, 1) and conversation_id = ${id} union select value from json_each(${originIdsJson}))`;
    return this.db
      .select()
      .from(usage)
      .where(inArray(usage.generationId, generationIdsQuery))
      .orderBy(usage.id)
      .all()
      .map(toExportedLedgerEntry);
  }

  *iterateLedger(): Generator<ExportedLedgerEntry> {
    for (let lastId: number | undefined = 0; lastId !== undefined;) {
      const batch = this.db
        .select()
        .from(usage)
        .where(gt(usage.id, lastId))
        .orderBy(usage.id)
        .limit(LEDGER_ENTRIES_PER_READ)
        .all();
      yield* batch.map(toExportedLedgerEntry);
      lastId = batch.at(-1)?.id;
    }
  }
}
