import { CLIENT_HEARTBEAT_INTERVAL_MS, type LaunchedClient, type ClientConfiguration } from "@/protocol/agents";
import { getBackendPolicy } from "@/protocol/backend-policy";
import type { ModelSelector } from "../catalog/model-selector";
import { AppError } from "../core/errors";
import type { GatewayProvider } from "../gateway/backend-registry";
import type { SettingsStore } from "../settings/settings-store";
import { MAX_OUTPUT_WINDOW_SHARE } from "./window-check";

const MAX_CLIENT_COUNT = 200;

/**
 * In-memory registry of the clients started by `spchat run`. Heartbeats repopulate it after a restart, and a client
 * expires after three `CLIENT_HEARTBEAT_INTERVAL_MS` intervals without one.
 */
export class ClientRegistry {
  private readonly clientsById = new Map<string, { launch: LaunchedClient; lastHeartbeatAt: number }>();

  constructor(
    private readonly dependencies: {
      modelSelector: ModelSelector;
      backends: GatewayProvider<"forwarding">;
      settings: SettingsStore;
    },
  ) {}

  async resolveConfiguration(modelName: string | undefined, signal: AbortSignal): Promise<ClientConfiguration> {
    const { modelSelector, backends, settings } = this.dependencies;
    if (!modelName && !modelSelector.getDefaultModelId())
      throw new AppError("MODEL_REQUIRED", "Name a model or an alias with --model, or choose a default in Settings.");
    const { model, ...selection } = await modelSelector.selectByName(modelName);
    const { forwarding } = backends.getBackend(model);
    const windowTokens = (await forwarding.fetchWindowTokens?.(model.id, signal)) ?? selection.windowTokens;
    const aliases = settings.current.aliases.filter(({ modelId }) => {
      const targetModel = modelSelector.find(modelId);
      return targetModel && getBackendPolicy(targetModel).backendId === getBackendPolicy(model).backendId;
    });
    return {
      model: model.id,
      windowTokens,
      answerTokens: Math.min(selection.answerTokens, Math.floor(windowTokens * MAX_OUTPUT_WINDOW_SHARE)),
      aliases: Object.fromEntries(aliases.map((alias) => [alias.name, alias.modelId])),
    };
  }

  recordHeartbeat(launchedClient: LaunchedClient): void {
    if (this.clientsById.has(launchedClient.id) || this.list().length < MAX_CLIENT_COUNT)
      this.clientsById.set(launchedClient.id, { launch: launchedClient, lastHeartbeatAt: Date.now() });
  }

  unregister(id: string): void {
    this.clientsById.delete(id);
  }

  list(): LaunchedClient[] {
    for (const [id, { lastHeartbeatAt }] of this.clientsById)
      if (Date.now() - lastHeartbeatAt > 3 * CLIENT_HEARTBEAT_INTERVAL_MS) this.clientsById.delete(id);
    return [...this.clientsById.values()].map(({ launch }) => launch);
  }
}
