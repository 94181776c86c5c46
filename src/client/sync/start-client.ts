import { startNavigation } from "../routing/navigation";
import { uploadMutations } from "../actions/attach-files";
import { optionMutations } from "../actions/change-options";
import { outboxMutations } from "../actions/outbox";
import { loadFocusedPane } from "../stores/focused-pane-store";
import { loadDrafts } from "../stores/draft-store";
import { registerMutationKinds, restoreMutations } from "../api/mutation-queue";
import { requestMutations } from "../api/queued-requests";
import { signOut } from "../actions/sign-out";
import { hasPendingSignOut } from "../storage/local-storage";
import { startAppUpdates } from "./app-updates";
import { startOptionsSync } from "./options-sync";
import { stopMutations } from "../actions/stop-generation";
import { applyMessagePage } from "../stores/conversation-store";
import type { InitialData } from "../stores/initial-data";
import { initializeWorkspace } from "../stores/workspace-store";

let isStarted = false;
const persistedStateLoad = Promise.withResolvers<void>();

/** Resolves once the drafts and the outbox are in their stores. */
export const waitForPersistedState = () => persistedStateLoad.promise;

async function loadPersistedState(): Promise<void> {
  // Sending a mutation can read or restore a draft.
  await restoreMutations(loadDrafts());
  startOptionsSync();
}

/**
 * Initializes the stores before the first render in the browser. On the server they stay empty, since all requests
 * share them.
 */
export function startClient({ workspace, page }: InitialData): void {
  if (typeof window === "undefined" || isStarted) return;
  isStarted = true;
  if (hasPendingSignOut()) {
    document.body.hidden = true;
    void signOut();
  }
  initializeWorkspace(workspace);
  startAppUpdates(workspace.build);
  if (page) applyMessagePage(page);
  loadFocusedPane();
  startNavigation();
  registerMutationKinds([stopMutations, outboxMutations, optionMutations, requestMutations, uploadMutations]);
  void loadPersistedState().then(persistedStateLoad.resolve);
}
