import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { sessions } from "../auth/tables";

export const pushSubscriptions = sqliteTable("push_subscriptions", {
  endpoint: text("endpoint").primaryKey(),
  /** The subscription is deleted with its session, so a signed-out device receives no notifications. */
  sessionId: text("session_id")
    .notNull()
    .references(() => sessions.id, { onDelete: "cascade" }),
  p256dh: text("p256dh").notNull(),
  auth: text("auth").notNull(),
  showsText: integer("shows_text", { mode: "boolean" }).notNull(),
});

/** A single row with the VAPID key pair that identifies this server to push services. */
export const pushKeys = sqliteTable("push_keys", {
  id: integer("id").primaryKey(),
  publicKey: text("public_key").notNull(),
  privateKey: text("private_key").notNull(),
});
