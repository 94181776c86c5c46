import { desc, eq } from "drizzle-orm";
import type { ModelPreferences } from "@/protocol/models";
import type { Database } from "../db/database";
import type { ChangeFeed } from "../core/change-feed";
import { modelPreferences } from "./tables";

const toModelPreferences = (row: typeof modelPreferences.$inferSelect): ModelPreferences => ({
  modelId: row.modelId,
  favorite: row.favorite,
  pinned: row.pinned,
  allowDataCollection: row.allowDataCollection,
  lastUsedAt: row.lastUsedAt,
});

export class ModelPreferenceStore {
  constructor(
    private readonly db: Database,
    private readonly changeFeed: ChangeFeed,
  ) {}

  /** Returns the preferences of all models, ordered by `lastUsedAt` descending. */
  list(): ModelPreferences[] {
    return this.db
      .select()
      .from(modelPreferences)
      .orderBy(desc(modelPreferences.lastUsedAt))
      .all()
      .map(toModelPreferences);
  }

  get(modelId: string): ModelPreferences | undefined {
    const row = this.db.select().from(modelPreferences).where(eq(modelPreferences.modelId, modelId)).get();
    return row && toModelPreferences(row);
  }

  set(modelId: string, changes: Partial<Omit<ModelPreferences, "modelId">>): void {
    const row: typeof modelPreferences.$inferInsert = {
      modelId,
      favorite: changes.favorite,
      pinned: changes.pinned,
      allowDataCollection: changes.allowDataCollection,
      lastUsedAt: changes.lastUsedAt,
    };
    this.db
      .insert(modelPreferences)
      .values(row)
      .onConflictDoUpdate({ target: modelPreferences.modelId, set: row })
      .run();
    this.changeFeed.publish(() => ({ type: "workspace.changed" }));
  }

  /**
   * Updates `lastUsedAt` of `modelId`. Skips the write and the change event if it is already the most recently used
   * model.
   */
  recordUse(modelId: string): void {
    const latestRow = this.db.select().from(modelPreferences).orderBy(desc(modelPreferences.lastUsedAt)).limit(1).get();
    if (latestRow?.modelId !== modelId || latestRow.lastUsedAt === null) this.set(modelId, { lastUsedAt: Date.now() });
  }
}
