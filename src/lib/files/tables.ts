import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { messages } from "../conversations/tables";

export const files = sqliteTable("files", {
  /** The SHA-256 hash of the content, which is also the file name under `uploads/`. */
  id: text("id").primaryKey(),
  kind: text("kind", { enum: ["image", "pdf", "text"] }).notNull(),
  mediaType: text("media_type").notNull(),
  bytes: integer("bytes").notNull(),
  tokens: integer("tokens").notNull(),
  width: integer("width"),
  height: integer("height"),
  createdAt: integer("created_at").notNull(),
  /** The latest lease expiry. Until then the file is retained even if no message references it. */
  retainUntil: integer("held_until").notNull(),
  /** Number of leases without a `file_holds` row: imports, generated images, and uploads made by version 0.1. */
  untrackedLeaseCount: integer("holds").notNull().default(1),
  /** Whether the file was uploaded only for temporary conversations. */
  temporary: integer("passing", { mode: "boolean" }).notNull().default(false),
  /** Whether `text` was extracted from the PDF by upstream. */
  parsed: integer("parsed", { mode: "boolean" }).notNull().default(false),
  text: text("text"),
});

export const messageFiles = sqliteTable(
  "message_files",
  {
    messageId: text("message_id")
      .notNull()
      .references(() => messages.id, { onDelete: "cascade" }),
    fileId: text("file_id")
      .notNull()
      .references(() => files.id),
    name: text("name").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.messageId, table.fileId, table.name] }),
    index("message_files_by_file").on(table.fileId),
  ],
);

/** One lease for each upload that has been neither sent nor removed from its draft. A leased file is not purged. */
export const fileLeases = sqliteTable(
  "file_holds",
  {
    fileId: text("file_id")
      .notNull()
      .references(() => files.id, { onDelete: "cascade" }),
    /** The client's `holdId`, or `name:` and the file name if it sent none. A repeated upload reuses the row. */
    id: text("id").notNull(),
    expiresAt: integer("expires_at").notNull(),
    /** Whether the upload was for a temporary conversation. */
    temporary: integer("temporary", { mode: "boolean" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.fileId, table.id] })],
);

export type FileRow = typeof files.$inferSelect;
