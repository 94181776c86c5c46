import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ModelDefinition } from "@/protocol/models";

/** The catalog as of the last sync. Rows can be deleted safely, because each generation stores its model's name. */
export const models = sqliteTable("models", {
  openrouterModelId: text("openrouter_model_id").primaryKey(),
  definition: text("definition", { mode: "json" }).$type<ModelDefinition>().notNull(),
  syncedAt: integer("synced_at").notNull(),
});

export const modelPreferences = sqliteTable("model_marks", {
  modelId: text("model_id").primaryKey(),
  favorite: integer("favorite", { mode: "boolean" }).notNull().default(false),
  pinned: integer("pinned", { mode: "boolean" }).notNull().default(false),
  allowDataCollection: integer("allow_data_collection", { mode: "boolean" }).notNull().default(false),
  lastUsedAt: integer("last_used_at"),
});
