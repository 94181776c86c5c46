import { MAX_SUGGESTED_MODELS, type Workspace } from "@/protocol/workspace";
import type { ApprovalQueue } from "../agent-proxy/approval-queue";
import type { ModelCatalog } from "../catalog/model-catalog";
import type { ModelPreferenceStore } from "../catalog/model-preference-store";
import type { ModelSelector } from "../catalog/model-selector";
import type { Config } from "../core/config";
import type { ProjectStore } from "../projects/project-store";
import type { SettingsStore } from "../settings/settings-store";
import type { BudgetService } from "../usage/budget-service";

interface Dependencies {
  settings: SettingsStore;
  modelPreferences: ModelPreferenceStore;
  catalog: ModelCatalog;
  modelSelector: ModelSelector;
  budgetService: BudgetService;
  config: Config;
  build: string;
  projects: ProjectStore;
  approvalQueue: ApprovalQueue;
}

/** Builds the response of `GET /api/workspace`: the state that every page needs besides its conversations. */
export function buildWorkspace({
  settings,
  modelPreferences,
  catalog,
  modelSelector,
  budgetService,
  config,
  build,
  projects,
  approvalQueue,
}: Dependencies): Workspace {
  const allProjects = projects.list();
  const referencedModelIds = [...allProjects, ...settings.current.presets].map(({ modelId }) => modelId);
  const allPreferences = modelPreferences.list();
  const recentModelIds = allPreferences.filter(({ lastUsedAt }) => lastUsedAt !== null).map(({ modelId }) => modelId);
  const startingModelId = modelSelector.findStartingModelId(recentModelIds) ?? null;
  const favoriteOrPinnedModelIds = allPreferences
    .filter(({ favorite, pinned }) => favorite || pinned)
    .map(({ modelId }) => modelId);
  return {
    settings: settings.current,
    marks: allPreferences,
    projects: allProjects,
    startingModelId,
    models: [
      ...new Set([
        startingModelId,
        settings.current.helperModelId,
        ...favoriteOrPinnedModelIds,
        ...recentModelIds.slice(0, MAX_SUGGESTED_MODELS),
        ...referencedModelIds,
      ]),
    ].flatMap((id) => (id && catalog.get(id)) || []),
    catalog: catalog.lastSync,
    budget: budgetService.getStatus(),
    holds: approvalQueue.list(),
    build,
    describedAt: Date.now(),
    keyMissing: !config.apiKey && !config.ollamaUrl,
    simulated: config.simulated,
  };
}
