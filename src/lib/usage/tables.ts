import { sql } from "drizzle-orm";
import { index, integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const PURPOSES = ["answer", "title", "summary", "agent", "replay"] as const;

/**
 * The ledger: one row for each upstream request. It has no foreign keys, because costs are retained after a
 * conversation is deleted. If both `estimatedCostUsd` and `reportedCostUsd` are null, the cost is unknown.
 */
export const generationUsage = sqliteTable(
  "generation_usage",
  {
    id: integer("id").primaryKey(),
    generationId: text("generation_id").notNull(),
    conversationId: text("conversation_id").notNull(),
    purpose: text("purpose", { enum: PURPOSES }).notNull().default("answer"),
    /** Name of the agent token, or null for a chat request. If it is set, `conversationId` is the agent's thread id. */
    source: text("source"),
    /** The project of an agent request, or the project of a conversation at the time it was purged. */
    project: text("project"),
    /** Id of the agent token whose budget is charged, or null for the chat budget. */
    budget: text("budget"),
    modelId: text("model_id").notNull(),
    modelName: text("model_name").notNull(),
    provider: text("provider"),
    upstreamId: text("upstream_id"),
    servedModelId: text("served_model_id"),
    host: text("host"),
    promptTokens: integer("prompt_tokens"),
    completionTokens: integer("completion_tokens"),
    reasoningTokens: integer("reasoning_tokens"),
    cachedTokens: integer("cached_tokens"),
    cacheWriteTokens: integer("cache_write_tokens"),
    totalTokens: integer("total_tokens"),
    webSearches: integer("web_searches"),
    estimatedCostUsd: real("estimated_cost_usd"),
    reportedCostUsd: real("reported_cost_usd"),
    cacheSavingsUsd: real("cache_savings_usd"),
    /** Upper bound of the cost, and the initial `limitUsd` of its reservation. */
    worstCaseUsd: real("worst_case_usd"),
    /**
     * Local token estimate, compared with `promptTokens` for calibration. Null if the request had attachments or web
     * search.
     */
    estimatedPromptTokens: integer("estimated_prompt_tokens"),
    /**
     * True if upstream rejected the request or never received it. Such an entry is neither billed nor counted as a
     * request.
     */
    notBilled: integer("refused", { mode: "boolean" }).notNull().default(false),
    createdAt: integer("created_at").notNull(),
    endedAt: integer("ended_at"),
    /** Time of the next cost lookup. Null once the cost is reported or the lookups are exhausted. */
    nextLookupAt: integer("settle_at"),
    lookupCount: integer("settle_attempts").notNull().default(0),
  },
  (table) => [
    index("usage_by_generation").on(table.generationId),
    // The next three indexes are covering indexes, so that aggregate queries over years of usage do not read the table.
    index("usage_by_conversation").on(
      table.notBilled,
      table.conversationId,
      table.reportedCostUsd,
      table.estimatedCostUsd,
      table.endedAt,
    ),
    index("usage_by_time").on(
      table.notBilled,
      table.createdAt,
      table.reportedCostUsd,
      table.estimatedCostUsd,
      table.endedAt,
      table.budget,
    ),
    index("usage_by_model").on(
      table.notBilled,
      table.modelId,
      table.reportedCostUsd,
      table.estimatedCostUsd,
      table.endedAt,
      table.promptTokens,
      table.completionTokens,
      table.cachedTokens,
      table.cacheSavingsUsd,
    ),
    index("usage_by_budget")
      .on(table.budget, table.notBilled, table.createdAt, table.reportedCostUsd, table.estimatedCostUsd, table.endedAt)
      .where(sql`budget is not null`),
    index("usage_calibration_samples")
      .on(table.modelId, table.id)
      .where(sql`estimated_prompt_tokens is not null`),
    index("usage_to_settle")
      .on(table.nextLookupAt)
      .where(sql`settle_at is not null`),
    index("usage_open")
      .on(table.id)
      .where(sql`ended_at is null`),
  ],
);

export type LedgerEntry = typeof generationUsage.$inferSelect;

/** One row for each request of this installation whose cost is not reported yet. It is never exported. */
export const reservations = sqliteTable("reservations", {
  usageId: integer("usage_id")
    .primaryKey()
    .references(() => generationUsage.id, { onDelete: "cascade" }),
  /** The amount that budgets count for the request. The part above its `estimatedCostUsd` is reserved. */
  limitUsd: real("limit_usd").notNull(),
  /** Set once reconciliation no longer revises `limitUsd`. */
  final: integer("final", { mode: "boolean" }).notNull().default(false),
});

/**
 * Snapshots of the API key's lifetime usage, stored when it changes. They are the baselines of `KeyUsageReconciler`.
 */
export const keyUsageSnapshots = sqliteTable("key_usage_snapshots", {
  id: integer("id").primaryKey(),
  /** SHA-256 of the API key. Snapshots of different keys are not comparable. */
  keyHash: text("key_hash").notNull(),
  usageUsd: real("usage_usd").notNull(),
  recordedAt: integer("taken_at").notNull(),
});
