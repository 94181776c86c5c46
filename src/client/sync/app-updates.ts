import { RESUME_QUERY } from "@/protocol/offline";
import { replaceDocument } from "../routing/navigation";
import { useWorkspaceStore } from "../stores/workspace-store";
import { saveLocation } from "./saved-location";

const MIN_IDLE_MS = 1500;

/**
 * Resolves when the service worker of `serverBuild` is active. An earlier reload would load the old page from the
 * cache.
 */
async function updateServiceWorker(serverBuild: string): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration();
  // A development server has no build id and no service worker.
  if (!serverBuild) return void (await registration?.unregister());
  await registration?.update();
  const worker = registration?.installing ?? registration?.waiting;
  while (worker && worker.state !== "activated") {
    if (worker.state === "redundant") throw new Error("Service worker installation failed: its state is redundant.");
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
}

/**
 * Returns true if a reload would interrupt an open sheet or menu, an upload or the virtual keyboard. Drafts and the
 * outbox persist across a reload.
 */
function isReloadDisruptive(): boolean {
  const isUnloadPrevented = !dispatchEvent(new Event("beforeunload", { cancelable: true }));
  return isUnloadPrevented || document.querySelector("[data-keyboard], [role=dialog][data-open], [role=menu]") !== null;
}

function reloadWhenIdle(): void {
  let lastInputAt = 0;
  for (const type of ["keydown", "pointerdown", "touchmove", "wheel"])
    addEventListener(type, () => (lastInputAt = Date.now()), { capture: true, passive: true });
  const timer = setInterval(() => {
    if (Date.now() - lastInputAt < MIN_IDLE_MS || isReloadDisruptive()) return;
    clearInterval(timer);
    saveLocation();
    replaceDocument(() => location.pathname + RESUME_QUERY);
  }, 300);
}

/**
 * Updates the app when the workspace reports a build other than `pageBuild`, since an outdated page would request
 * scripts that the server no longer has.
 */
export function startAppUpdates(pageBuild: string): void {
  let isUpdating = false;
  useWorkspaceStore.subscribe(({ workspace }) => {
    if (!workspace || workspace.build === pageBuild || isUpdating) return;
    isUpdating = true;
    updateServiceWorker(workspace.build).then(reloadWhenIdle, () => (isUpdating = false));
  });
}
