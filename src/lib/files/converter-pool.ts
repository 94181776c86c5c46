import { fork, type ChildProcess } from "node:child_process";
import { join } from "node:path";
import { AppError } from "../core/errors";
import type { ConvertedFile } from "./convert";

/** A file's content, or its path, which avoids loading the content into this process. */
export type ConverterSource = Buffer | string;

export interface ConverterResponse {
  convertedFile?: ConvertedFile;
  errorMessage?: string;
}

const CONVERSION_TIMEOUT_MS = 60_000;
const MAX_HEAP_MB = 1024;
// How long an idle child process is kept, so that the next file of a batch or an import can reuse it.
const IDLE_TIMEOUT_MS = 2000;
const TIMEOUT_REASON = `took more than ${CONVERSION_TIMEOUT_MS / 1000} seconds to read. Attach a part of it.`;
const CRASH_REASON = `crashed its reader: it is damaged, or needs more than ${MAX_HEAP_MB} MB of memory. Attach a part of it.`;

/** Converts files sequentially in a child process, which is restarted after a crash or timeout. */
class ConverterWorker {
  pendingCount = 0;
  private queue: Promise<unknown> = Promise.resolve();
  private child: ChildProcess | undefined;
  private killTimer: NodeJS.Timeout | undefined;

  convert(upload: ConverterSource): Promise<ConverterResponse> {
    this.pendingCount++;
    const conversion = this.queue.then(() => this.convertInChildProcess(upload)).finally(() => this.pendingCount--);
    this.queue = conversion.catch(() => {});
    return conversion;
  }

  private async convertInChildProcess(upload: ConverterSource): Promise<ConverterResponse> {
    if (!this.child?.connected || this.child.killed) this.child = forkConverterProcess();
    const { child } = this;
    const scheduleKill = (delayMs: number) => {
      clearTimeout(this.killTimer);
      this.killTimer = setTimeout(() => child.kill("SIGKILL"), delayMs).unref();
    };
    scheduleKill(CONVERSION_TIMEOUT_MS);
    const response = await new Promise<ConverterResponse>((resolve) => {
      const handleFailure = () => resolve({ errorMessage: child.killed ? TIMEOUT_REASON : CRASH_REASON });
      child.once("close", handleFailure).once("message", (response: ConverterResponse) => {
        child.off("close", handleFailure);
        resolve(response);
      });
      child.send(upload, (error) => error && handleFailure());
    });
    // Kills the process after a failure, because the decoder may still be running and would make the next conversion
    // fail.
    if (!response.convertedFile) child.kill("SIGKILL");
    scheduleKill(IDLE_TIMEOUT_MS);
    return response;
  }
}

// The build writes converter-process.js next to the server bundle. The child does not inherit the environment, which
// contains the API key.
const forkConverterProcess = () =>
  fork(join(import.meta.dirname, "converter-process.js"), {
    serialization: "advanced",
    stdio: "ignore",
    env: { NODE_ENV: "production" },
    execArgv: [`--max-old-space-size=${MAX_HEAP_MB}`],
  }).on("error", () => {});

/**
 * Converts up to two files concurrently in child processes. Decoding blocks for seconds, a malformed file can crash a
 * decoder, and the server would otherwise retain the decoder's memory.
 */
export class ConverterPool {
  private readonly workers = [new ConverterWorker(), new ConverterWorker()];

  async convert(name: string, upload: ConverterSource): Promise<ConvertedFile> {
    const worker = this.workers.reduce((leastBusyWorker, candidate) =>
      candidate.pendingCount < leastBusyWorker.pendingCount ? candidate : leastBusyWorker,
    );
    const { convertedFile, errorMessage } = await worker.convert(upload);
    if (!convertedFile) throw new AppError("UNSUPPORTED_FILE", `${name} ${errorMessage}`);
    return convertedFile;
  }
}
