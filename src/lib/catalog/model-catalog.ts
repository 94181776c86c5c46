import { sql } from "drizzle-orm";
import { type BackendPolicy, getBackendPolicy } from "@/protocol/backend-policy";
import type { CatalogSyncStatus, ModelDefinition } from "@/protocol/models";
import { HOUR_MS } from "@/protocol/time";
import type { Database } from "../db/database";
import type { ChangeFeed } from "../core/change-feed";
import type { ModelListGateway } from "../gateway/types";
import type { AppLogger } from "../core/logger";
import { toAppError, AppError } from "../core/errors";
import { models } from "./tables";

const SYNC_INTERVAL_MS = 3 * HOUR_MS;
// The initial delay is short (5 s) because, after a reboot, the network often becomes available after the app starts.
const INITIAL_RETRY_DELAY_MS = 5000;

export class ModelCatalog {
  private modelsById = new Map<string, ModelDefinition>();
  private syncStatus: CatalogSyncStatus;
  private isCloudStale = false;
  private pendingSync: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly deps: {
      db: Database;
      modelLists: { cloud: ModelListGateway; local?: ModelListGateway };
      changeFeed: ChangeFeed;
      log: AppLogger;
    },
  ) {
    const rows = deps.db
      .select()
      .from(models)
      .orderBy(sql`rowid`)
      .all()
      .filter(({ definition }) => deps.modelLists[getBackendPolicy(definition).backendId]);
    this.modelsById = new Map(rows.map((row) => [row.openrouterModelId, row.definition]));
    this.syncStatus = { syncedAt: rows[0]?.syncedAt ?? null, failure: null };
  }

  get lastSync(): CatalogSyncStatus {
    return this.syncStatus;
  }

  list(): ModelDefinition[] {
    return [...this.modelsById.values()];
  }

  get(id: string): ModelDefinition | undefined {
    return this.modelsById.get(id);
  }

  /** Finds a model by the `name` that upstream reported in a response, which is often a dated `canonicalId`. */
  findServedModel(name: string): ModelDefinition | undefined {
    return this.get(name) ?? this.list().find((model) => model.metadata.canonicalId === name);
  }

  /** Resolves when the sync in progress, if any, has finished. */
  async waitForSync(): Promise<void> {
    await this.pendingSync;
  }

  /**
   * Syncs all backends. Never rejects: on failure the catalog is unchanged and `lastSync.failure` holds the message.
   */
  sync(): Promise<void> {
    this.pendingSync ??= this.syncAllBackends().finally(() => {
      this.pendingSync = undefined;
    });
    return this.pendingSync;
  }

  startPeriodicSync(retryDelayMs = INITIAL_RETRY_DELAY_MS): void {
    void this.sync().then(() => {
      const hasFailed = this.isCloudStale;
      const runNextSync = () =>
        this.startPeriodicSync(hasFailed ? Math.min(retryDelayMs * 2, SYNC_INTERVAL_MS) : INITIAL_RETRY_DELAY_MS);
      this.timer = setTimeout(runNextSync, hasFailed ? retryDelayMs : SYNC_INTERVAL_MS).unref();
    });
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  /**
   * Syncs the Ollama models, to detect one pulled since the last sync. Resolves with the error message, or null on
   * success.
   */
  syncLocalModels(): Promise<string | null> {
    return this.replaceBackendModels("local");
  }

  private async syncAllBackends(): Promise<void> {
    const [cloudFailure, localFailure] = await Promise.all([
      this.replaceBackendModels("cloud"),
      this.syncLocalModels(),
    ]);
    this.isCloudStale = cloudFailure !== null;
    this.syncStatus = { ...this.syncStatus, failure: cloudFailure ?? localFailure };
    this.deps.changeFeed.publish(() => ({ type: "workspace.changed" }));
  }

  /**
   * Replaces the models of the backend `backendId` and keeps those of the other backend. Resolves with the error message,
   * or null on success.
   */
  private async replaceBackendModels(backendId: BackendPolicy["backendId"]): Promise<string | null> {
    const { db, modelLists, changeFeed, log } = this.deps;
    const listGateway = modelLists[backendId];
    const isLocal = backendId === "local";
    if (!listGateway) return null;
    try {
      const fetchedModels = await listGateway.listModels();
      if (fetchedModels.length === 0 && !isLocal)
        throw new AppError("PROVIDER_UNAVAILABLE", "OpenRouter listed no models. Retry later.");
      const isFromBackend = (model: ModelDefinition) => getBackendPolicy(model).backendId === backendId;
      if (isLocal && JSON.stringify(fetchedModels) === JSON.stringify(this.list().filter(isFromBackend))) return null;
      const modelsById = new Map(
        [...this.list().filter((model) => !isFromBackend(model)), ...fetchedModels].map((model) => [model.id, model]),
      );
      const syncedAt = Date.now();
      db.transaction(() => {
        db.delete(models).run();
        const insertStatement = db
          .insert(models)
          .values({ openrouterModelId: sql.placeholder("id"), definition: sql.placeholder("definition"), syncedAt })
          .prepare();
        for (const [id, definition] of modelsById) insertStatement.run({ id, definition });
      });
      this.modelsById = modelsById;
      this.syncStatus = { ...this.syncStatus, syncedAt };
      if (isLocal) changeFeed.publish(() => ({ type: "workspace.changed" }));
      return null;
    } catch (error) {
      log.warn({ error, local: isLocal }, "catalog sync failed; keeping the last catalog");
      return toAppError(error).message;
    }
  }
}
