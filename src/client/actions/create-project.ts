import { fetchJson } from "../api/http-client";
import { runWithRetry } from "../api/error-reporting";
import { refreshWorkspace } from "../stores/workspace-store";

/** Creates a project, and calls `onCreated` once the workspace lists it. Repeating an `id` creates no duplicate. */
export function createProject({ id, name }: { id: string; name: string }, onCreated: (id: string) => void): void {
  runWithRetry(`create the project “${name}”`, async () => {
    await fetchJson("/api/projects", { body: { id, name } });
    await refreshWorkspace();
    onCreated(id);
  });
}
