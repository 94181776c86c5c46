import { create } from "zustand";
import type { ModelDefinition, ModelPreferences } from "@/protocol/models";
import { type Budget } from "@/protocol/usage";
import type { Workspace } from "@/protocol/workspace";
import { cacheModels } from "./model-store";
import { fetchJson } from "../api/http-client";
import { createPrefixedStorage } from "../storage/local-storage";
import { useInitialData } from "./initial-data";

export const useWorkspaceStore = create<{ workspace: Workspace | null }>(() => ({ workspace: null }));

export function useWorkspace(): Workspace {
  const initialData = useInitialData();
  return useWorkspaceStore((state) => state.workspace) ?? initialData.workspace;
}

const storage = createPrefixedStorage("workspace");

/**
 * Initializes the store with `initialWorkspace`, or with the stored workspace of the same build if that is newer. A
 * page from the service worker's cache contains data from the previous visit.
 */
export function initializeWorkspace(initialWorkspace: Workspace): void {
  const { last: storedWorkspace } = storage.readAll();
  setWorkspace(
    storedWorkspace?.build === initialWorkspace.build && storedWorkspace.describedAt > initialWorkspace.describedAt
      ? storedWorkspace
      : initialWorkspace,
  );
}

/** The last workspace returned by the server, without optimistic changes. */
let confirmedWorkspace: Workspace | null = null;

function setWorkspace(workspace: Workspace): void {
  confirmedWorkspace = workspace;
  storage.write("last", workspace);
  cacheModels(workspace.models);
  useWorkspaceStore.setState({ workspace });
}

let latestRequestId = 0;
let latestEventBudget: Budget | undefined;

export function applyBudgetEvent(budget: Budget): void {
  latestEventBudget = budget;
  confirmedWorkspace &&= { ...confirmedWorkspace, budget };
  useWorkspaceStore.setState(({ workspace }) => ({ workspace: workspace && { ...workspace, budget } }));
}

/**
 * Combines the spend of `eventBudget` with the limits of a response. Spend from an event received during the request is
 * newer than the response, or a newer event will follow.
 */
const mergeBudgetLimits = (eventBudget: Budget, { day, month }: Budget): Budget => ({
  ...eventBudget,
  day: { ...eventBudget.day, capUsd: day.capUsd },
  month: { ...eventBudget.month, capUsd: month.capUsd },
});

/** Sends a request whose response is the complete workspace. Only the response to the latest request is stored. */
export async function requestWorkspace(...requestArguments: Parameters<typeof fetchJson>): Promise<void> {
  const [requestId, previousEventBudget] = [++latestRequestId, latestEventBudget];
  const workspace = await fetchJson<Workspace>(...requestArguments);
  if (latestEventBudget && latestEventBudget !== previousEventBudget)
    workspace.budget = mergeBudgetLimits(latestEventBudget, workspace.budget);
  if (requestId === latestRequestId) setWorkspace(workspace);
}

export const refreshWorkspace = () => requestWorkspace("/api/workspace");

export const rollBackWorkspace = () => useWorkspaceStore.setState({ workspace: confirmedWorkspace });

export function getModelPreferences({ marks }: Workspace, modelId: string): ModelPreferences {
  const defaultPreferences = { modelId, favorite: false, pinned: false, allowDataCollection: false, lastUsedAt: null };
  return marks.find((preferences) => preferences.modelId === modelId) ?? defaultPreferences;
}

/** Returns the pinned models, followed by the favorite models. */
export function listPreferredModels(workspace: Workspace): ModelDefinition[] {
  const getRank = ({ id }: ModelDefinition) =>
    getModelPreferences(workspace, id).pinned ? 2 : Number(getModelPreferences(workspace, id).favorite);
  return workspace.models.filter(getRank).sort((a, b) => getRank(b) - getRank(a) || (a.id < b.id ? -1 : 1));
}
