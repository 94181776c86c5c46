import { fetchJson } from "../api/http-client";
import { useWorkspaceStore } from "../stores/workspace-store";

/**
 * Acknowledges each new pending approval while the page is visible, so that the server sends no push notification for
 * it.
 */
export function acknowledgePendingApprovals(): void {
  const acknowledgedIds = new Set<string>();
  useWorkspaceStore.subscribe(({ workspace }) => {
    const unacknowledgedRequests = document.hidden
      ? []
      : (workspace?.holds.filter(({ id }) => !acknowledgedIds.has(id)) ?? []);
    for (const { id } of unacknowledgedRequests) {
      acknowledgedIds.add(id);
      fetchJson(`/api/holds/${id}`, { method: "PATCH" }).catch(() => {});
    }
  });
}
