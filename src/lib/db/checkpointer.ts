import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Database } from "./database";

/**
 * Returns a function that checkpoints the WAL if the database has changed since the last complete checkpoint. The disk
 * I/O runs in a worker thread.
 */
export function createCheckpointer({ $client: client }: Database): () => Promise<void> {
  const versionQuery = client.prepare("select total_changes() || ' ' || data_version from pragma_data_version").pluck();
  let checkpointedVersion: unknown;
  return async () => {
    const currentVersion = versionQuery.get();
    if (currentVersion === checkpointedVersion) return;
    // The build emits `checkpoint-worker.js` in the directory of the server bundle.
    const worker = new Worker(join(import.meta.dirname, "checkpoint-worker.js"), { workerData: client.name });
    const [exitCode] = await once(worker, "exit");
    if (exitCode === 0) checkpointedVersion = currentVersion;
  };
}
