import { sql } from "drizzle-orm";
import { blob, check, integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const owner = sqliteTable(
  "owner",
  {
    id: integer("id").primaryKey(),
    passwordHash: text("password_hash").notNull(),
    passwordSetAt: integer("password_set_at").notNull(),
    totpSecret: text("totp_secret"),
    /** The last accepted TOTP time step. Codes for this step or an earlier one are rejected. */
    totpLastStep: integer("totp_last_step").notNull().default(0),
  },
  () => [check("one_owner", sql`id = 1`)],
);

export const sessions = sqliteTable("sessions", {
  id: text("id").primaryKey(),
  tokenHash: text("token_hash").notNull().unique("sessions_tokenHash_unique"),
  userAgent: text("user_agent").notNull(),
  createdAt: integer("created_at").notNull(),
  lastUsedAt: integer("last_used_at").notNull(),
});

/**
 * Revoked session tokens. A client that presents one clears its local data. A client whose token is merely unknown, as
 * after a restore, keeps its drafts.
 */
export const revokedSessions = sqliteTable("revoked_sessions", {
  tokenHash: text("token_hash").primaryKey(),
  revokedAt: integer("revoked_at").notNull(),
});

/** Browsers that have signed in before. A row grants only a separate sign-in throttle bucket. */
export const knownDevices = sqliteTable("known_devices", {
  tokenHash: text("token_hash").primaryKey(),
  createdAt: integer("created_at").notNull(),
});

export const signInFailures = sqliteTable("sign_in_failures", {
  bucket: text("bucket").primaryKey(),
  count: integer("count").notNull(),
  lastFailedAt: integer("last_at").notNull(),
});

export const recoveryCodes = sqliteTable("recovery_codes", { codeHash: text("code_hash").primaryKey() });

export const passkeys = sqliteTable("passkeys", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  credentialId: text("credential_id").notNull().unique("passkeys_credentialId_unique"),
  publicKey: blob("public_key", { mode: "buffer" }).notNull(),
  counter: integer("counter").notNull(),
  createdAt: integer("created_at").notNull(),
  lastUsedAt: integer("last_used_at"),
});

export const agentTokens = sqliteTable("agent_tokens", {
  id: text("id").primaryKey(),
  name: text("name").notNull().unique(),
  tokenHash: text("token_hash").notNull().unique("agent_tokens_tokenHash_unique"),
  dailyCapUsd: real("daily_cap_usd"),
  approvalRequired: integer("holding", { mode: "boolean" }).notNull().default(false),
  createdAt: integer("created_at").notNull(),
  lastUsedAt: integer("last_used_at"),
});
