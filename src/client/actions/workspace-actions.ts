import type { ModelPreferences } from "@/protocol/models";
import { replaceItemById, type SavedList, type Settings, type Workspace } from "@/protocol/workspace";
import { showErrorToast } from "../api/error-reporting";
import { getModelPreferences, requestWorkspace, rollBackWorkspace, useWorkspaceStore } from "../stores/workspace-store";

/**
 * Applies `applyChange` optimistically and sends `body` to `path`. Rolls back and resolves with false if the request
 * fails.
 */
async function updateOptimistically(
  path: string,
  body: object,
  applyChange: (workspace: Workspace) => Workspace,
): Promise<boolean> {
  const { workspace } = useWorkspaceStore.getState();
  if (workspace) useWorkspaceStore.setState({ workspace: applyChange(workspace) });
  try {
    await requestWorkspace(path, { method: "PATCH", body });
    return true;
  } catch (error) {
    rollBackWorkspace();
    showErrorToast(error);
    return false;
  }
}

export const syncCatalog = () => requestWorkspace("/api/models/sync", { method: "POST" }).catch(showErrorToast);

export const saveSettings = (changes: Partial<Settings>) =>
  updateOptimistically("/api/settings", changes, (workspace) => ({
    ...workspace,
    settings: { ...workspace.settings, ...changes },
  }));

/** Saves `item` under `id` in the settings list `list`, or removes the item with that `id` if `item` is omitted. */
export const saveSettingsListItem = (listName: SavedList, id: string, item?: { id: string }) =>
  updateOptimistically(`/api/settings/${listName}`, { id, item }, (workspace) => ({
    ...workspace,
    settings: { ...workspace.settings, [listName]: replaceItemById(workspace.settings[listName], id, item) },
  }));

export const updateModelPreferences = (
  modelId: string,
  changes: Partial<Omit<ModelPreferences, "modelId" | "lastUsedAt">>,
) =>
  updateOptimistically("/api/models/marks", { modelId, ...changes }, (workspace) => ({
    ...workspace,
    marks: [
      ...workspace.marks.filter((preferences) => preferences.modelId !== modelId),
      { ...getModelPreferences(workspace, modelId), ...changes },
    ],
  }));
