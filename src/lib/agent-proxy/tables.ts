import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** Threads in which every request requires approval. */
export const approvalRequiredThreads = sqliteTable("held_threads", { threadId: text("thread_id").primaryKey() });

export const rejections = sqliteTable("rejections", {
  fingerprint: text("fingerprint").primaryKey(),
  threadId: text("thread_id").notNull(),
  expiresAt: integer("expires_at").notNull(),
});

/** Edits saved by release 0.1.0, which stored no position. Rows are only read and deleted; see `requestEdits`. */
export const legacyRequestEdits = sqliteTable(
  "carried_edits",
  {
    threadId: text("thread_id").notNull(),
    /** The original is stored only as a hash, because it may be a secret that the edit removed. */
    originalHash: text("original_hash").notNull(),
    text: text("text").notNull(),
    editedAt: integer("edited_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.threadId, table.originalHash] })],
);

/** Edits made while approving a request. The client resends the original value with every later turn. */
export const requestEdits = sqliteTable(
  "request_edits",
  {
    threadId: text("thread_id").notNull(),
    /** Hash of the original value and of its position in one history. */
    positionHash: text("position_hash").notNull(),
    /** The original is stored only as a hash, because it may be a secret that the owner removed. */
    originalHash: text("original_hash").notNull(),
    /** Encrypted by `encryptReplacement`. Null if the owner decided to send the original. */
    replacement: text("replacement"),
    usedAt: integer("used_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.threadId, table.positionHash] })],
);

/** Message histories sent by clients without a session id, for assigning their next request to the same thread. */
export const threadHistories = sqliteTable(
  "thread_histories",
  {
    /** Hash of the token id and the request's messages. */
    historyHash: text("history_hash").notNull(),
    threadId: text("thread_id").notNull(),
    systemHash: text("system_hash").notNull(),
    /** Hash of the first block of the model's reply. Null until the reply is complete. */
    replyHash: text("reply_hash"),
    state: text("state", { enum: ["running", "unanswered", "answered", "continued"] }).notNull(),
    updatedAt: integer("updated_at").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.historyHash, table.threadId] }),
    index("thread_histories_by_thread").on(table.threadId),
  ],
);
