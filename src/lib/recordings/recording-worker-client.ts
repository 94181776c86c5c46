import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { wrap, type ProxyMarked, type Remote } from "comlink";
import nodeEndpoint from "comlink/dist/umd/node-adapter.js";
import type { Config } from "../core/config";
import type { RecordingStore } from "./recording-store";
import type { TurnReader } from "./turn-reader";

export type RemoteRecordingStore = Remote<Omit<RecordingStore, "reader">> & { reader: Remote<TurnReader> };

const IDLE_TIMEOUT_MS = 20_000;

/**
 * Client for the `RecordingStore` in a worker thread. The worker starts on demand, and is terminated after
 * `IDLE_TIMEOUT_MS` without calls to free its memory.
 */
export class RecordingWorkerClient {
  private connection?: { worker: Worker; store: RemoteRecordingStore; pendingRejectors: Set<(error: unknown) => void> };
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly config: Config) {}

  /** Calls `callback` with the remote store. The worker executes calls in FIFO order. */
  withStore<Result>(callback: (store: RemoteRecordingStore) => Promise<Result>): Promise<Result> {
    this.connection ??= this.start();
    const { store, pendingRejectors } = this.connection;
    clearTimeout(this.idleTimer);
    return new Promise((resolve, reject) => {
      pendingRejectors.add(reject);
      void callback(store)
        .then(resolve, reject)
        .finally(() => {
          pendingRejectors.delete(reject);
          if (pendingRejectors.size === 0 && this.connection?.pendingRejectors === pendingRejectors)
            this.idleTimer = setTimeout(() => void this.stop(), IDLE_TIMEOUT_MS).unref();
        });
    });
  }

  /** Terminates the worker after all earlier calls have completed. */
  async stop(): Promise<void> {
    const { connection } = this;
    if (!connection) return;
    const closePromise = this.withStore((store) => store.close());
    this.connection = undefined;
    await closePromise.catch(() => {});
    await connection.worker.terminate();
  }

  private start() {
    const { dataDir, apiKey = "" } = this.config;
    // The build writes the worker script to the directory of the server bundle.
    const worker = new Worker(join(import.meta.dirname, "recording-worker.js"), {
      workerData: { dataDir, apiKey },
      // Without this limit, V8 grows the worker's heap by about 50 MB under sustained load.
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    const pendingRejectors = new Set<(error: unknown) => void>();
    const handleWorkerFailure = (error: unknown) => {
      if (this.connection?.worker === worker) this.connection = undefined;
      for (const reject of pendingRejectors) reject(error);
    };
    worker
      .setMaxListeners(0)
      .on("error", handleWorkerFailure)
      .on("exit", () => handleWorkerFailure(new Error("The recording worker exited.")));
    const store: RemoteRecordingStore = wrap<Omit<RecordingStore, "reader"> & { reader: TurnReader & ProxyMarked }>(
      nodeEndpoint(worker),
    );
    return { worker, store, pendingRejectors };
  }
}
