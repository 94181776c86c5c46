import { sql } from "drizzle-orm";
import { check, index, integer, sqliteTable, text, type AnySQLiteColumn } from "drizzle-orm/sqlite-core";
import type { ConversationOptions } from "@/protocol/context";
import type { ErrorDetails } from "@/protocol/errors";
import type { Citation, FinishReason, GenerationStatus } from "@/protocol/generation";
import { IMPORT_SOURCES } from "@/protocol/import-export";

export const conversations = sqliteTable(
  "conversations",
  {
    /** The rowid of this conversation in `title_search`. */
    seq: integer("seq").primaryKey({ autoIncrement: true }),
    id: text("id").notNull().unique(),
    title: text("title").notNull(),
    /** True if the title is final: the user set it, or title generation has been requested. */
    isTitleFinal: integer("titled", { mode: "boolean" }).notNull().default(false),
    /** The prompt from which a model generated `title`. Null for a title that the owner typed. */
    titlePromptId: text("title_prompt_id"),
    options: text("options", { mode: "json" }).$type<ConversationOptions>().notNull().default({}),
    revision: integer("revision").notNull().default(0),
    /** The leaf message of the active branch, shared by all devices. */
    leafId: text("leaf_id"),
    modelId: text("model_id"),
    modelName: text("model_name"),
    pinned: integer("pinned", { mode: "boolean" }).notNull().default(false),
    archived: integer("archived", { mode: "boolean" }).notNull().default(false),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
    /** The time of the soft delete. The row is purged when the undo window expires. */
    deletedAt: integer("deleted_at"),
    importedFrom: text("imported_from", { enum: IMPORT_SOURCES }),
    /** Ids of sibling answers that are displayed side by side while the active path contains one of them. */
    comparedAnswerIds: text("comparing", { mode: "json" }).$type<string[]>(),
    projectId: text("project_id"),
    temporary: integer("temporary", { mode: "boolean" }).notNull().default(false),
    unread: integer("unread", { mode: "boolean" }).notNull().default(false),
  },
  (table) => [
    index("conversations_by_recency").on(table.archived, table.pinned, table.updatedAt, table.id),
    index("conversations_by_project")
      .on(table.projectId, table.updatedAt, table.id)
      .where(sql`project_id is not null`),
    index("conversations_temporary")
      .on(table.updatedAt)
      .where(sql`"temporary" = 1`),
    index("conversations_deleted")
      .on(table.deletedAt)
      .where(sql`deleted_at is not null`),
  ],
);

export const messages = sqliteTable(
  "messages",
  {
    /** Insertion order, so always greater than the parent's `seq`. Also the rowid in `message_search`. */
    seq: integer("seq").primaryKey({ autoIncrement: true }),
    id: text("id").notNull().unique(),
    conversationId: text("conversation_id")
      .notNull()
      .references(() => conversations.id),
    // `parent_id` has no ON DELETE CASCADE, because SQLite runs a cascade as nested triggers, with a maximum depth of
    // 1,000.
    parentId: text("parent_id").references((): AnySQLiteColumn => messages.id),
    depth: integer("depth").notNull(),
    role: text("role", { enum: ["user", "assistant"] }).notNull(),
    tokens: integer("tokens").notNull(),
    fileTokens: integer("file_tokens").notNull().default(0),
    pinned: integer("pinned", { mode: "boolean" }).notNull().default(false),
    /** The estimated token count of all ancestors of this message. */
    ancestorTokenCount: integer("tokens_above").notNull(),
    createdAt: integer("created_at").notNull(),
    /** The time of the last selection. The sibling with the greatest value is restored when a branch is activated. */
    selectedAt: integer("chosen_at").notNull(),
    // `text` is the last column, so that a tree traversal never reads past a long value.
    text: text("text").notNull(),
  },
  (table) => [
    index("messages_by_parent").on(table.parentId),
    index("messages_by_time").on(table.createdAt),
    index("messages_by_depth").on(table.conversationId, table.depth),
    index("messages_pinned")
      .on(table.conversationId, table.depth)
      .where(sql`pinned = 1`),
    index("messages_with_files")
      .on(table.conversationId, table.depth)
      .where(sql`file_tokens > 0`),
    check("known_role", sql`role in ('user', 'assistant')`),
  ],
);

/**
 * Tombstones of deleted conversations and messages, so that a late retry of a send cannot recreate one and be billed
 * again.
 */
export const tombstones = sqliteTable("dead_ids", { id: text("id").primaryKey() });

export const generations = sqliteTable(
  "generations",
  {
    /** Equal to the id of the answer's message. */
    id: text("id")
      .primaryKey()
      .references(() => messages.id, { onDelete: "cascade" }),
    conversationId: text("conversation_id").notNull(),
    /** For a copy made by a fork: the id of the billed generation, which its ledger entries reference. */
    originId: text("origin_id"),
    status: text("status").$type<GenerationStatus>().notNull(),
    openrouterModelId: text("openrouter_model_id").notNull(),
    modelName: text("model_name").notNull(),
    provider: text("provider"),
    finishReason: text("finish_reason").$type<FinishReason>(),
    error: text("error", { mode: "json" }).$type<ErrorDetails>(),
    createdAt: integer("created_at").notNull(),
    firstTokenMs: integer("first_token_ms"),
    reasoningMs: integer("reasoning_ms"),
    durationMs: integer("duration_ms"),
    citations: text("citations", { mode: "json" }).$type<Citation[]>().notNull().default([]),
    notes: text("notes", { mode: "json" }).$type<string[]>().notNull().default([]),
    /** The ids of the source answers of a merge, so that regenerating it repeats the merge. */
    mergedIds: text("merged_ids", { mode: "json" }).$type<string[]>(),
    reasoning: text("reasoning").notNull().default(""),
    /**
     * The source product of an imported answer. Its model name is that product's, and its cost is excluded from usage.
     */
    importedFrom: text("imported_from", { enum: IMPORT_SOURCES }),
  },
  (table) => [
    index("generations_running")
      .on(table.conversationId)
      .where(sql`status in ('queued', 'starting', 'streaming')`),
    check("known_status", sql`status in ('queued', 'starting', 'streaming', 'completed', 'cancelled', 'failed')`),
  ],
);

/**
 * The output of running generations, appended at each save so that a save never rewrites earlier text. When a
 * generation ends, its chunks are merged into `messages.text` and `generations.reasoning`, and deleted.
 */
export const generationChunks = sqliteTable(
  "generation_chunks",
  {
    seq: integer("seq").primaryKey(),
    generationId: text("generation_id")
      .notNull()
      .references(() => generations.id, { onDelete: "cascade" }),
    text: text("text").notNull(),
    reasoning: text("reasoning").notNull(),
  },
  (table) => [index("generation_chunks_by_generation").on(table.generationId)],
);

/** Each summary covers `messageId` and all its ancestors, so it is valid only for branches through that message. */
export const summaries = sqliteTable(
  "summaries",
  {
    messageId: text("message_id")
      .primaryKey()
      .references(() => messages.id, { onDelete: "cascade" }),
    conversationId: text("conversation_id").notNull(),
    depth: integer("depth").notNull(),
    modelName: text("model_name").notNull(),
    text: text("text").notNull(),
  },
  (table) => [index("summaries_by_depth").on(table.conversationId, table.depth)],
);

export type ConversationRow = typeof conversations.$inferSelect;
export type MessageRow = typeof messages.$inferSelect;
export type GenerationRow = typeof generations.$inferSelect;
export type SummaryRow = typeof summaries.$inferSelect;
