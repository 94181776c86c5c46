import type { ChangeEvent, Workspace } from "@/protocol/workspace";
import { invalidateResource } from "../api/query-client";
import { setImportState } from "../api/resources/import-export";
import { invalidateRecordings } from "../api/resources/recordings";
import { useConversationList } from "../stores/conversation-list-store";
import { useWorkspaceStore } from "../stores/workspace-store";
import { useXray } from "../stores/xray-store";
import { changeListeners } from "./change-events";

function handleChangeEvent(event: ChangeEvent): void {
  const mayAffectAll = event.type === "connected" || event.type === "anything.changed";
  if (event.type === "import.changed") setImportState(event.state);
  if (mayAffectAll) invalidateResource("import");
  if ((mayAffectAll || event.type === "recordings.changed") && useXray.getState().isLive) invalidateRecordings();
}

function handleWorkspaceChange(workspace: Workspace, previousWorkspace: Workspace): void {
  const hasChanged = (selectValue: (workspace: Workspace) => unknown) =>
    JSON.stringify(selectValue(workspace)) !== JSON.stringify(selectValue(previousWorkspace));
  if (hasChanged(({ describedAt }) => describedAt)) invalidateResource("project");
  if (hasChanged(({ budget }) => [budget.month.spend, budget.agentsThisMonth])) invalidateResource("usage");
  if (hasChanged(({ budget }) => budget.agentsThisMonth)) invalidateResource("tokens");
}

/** Returns a number that changes when a conversation is added to `byId`, removed from it or updated. */
const computeRevisionChecksum = (byId: Record<string, { revision: number }>) =>
  Object.values(byId).reduce((sum, { revision }) => sum + revision + 1, 0);

/**
 * Invalidates queries when the server's data changes. Most rules compare store states instead of handling change events,
 * so that they also detect a change that was missed while the tab was disconnected.
 */
export function startQueryInvalidation(): void {
  changeListeners.add(handleChangeEvent);
  useWorkspaceStore.subscribe(({ workspace }, { workspace: previousWorkspace }) => {
    if (workspace && previousWorkspace) handleWorkspaceChange(workspace, previousWorkspace);
  });
  useConversationList.subscribe(({ byId }, previousState) => {
    if (computeRevisionChecksum(byId) !== computeRevisionChecksum(previousState.byId))
      invalidateResource("projectConversations");
  });
}
