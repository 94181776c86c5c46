import { fork, type ChildProcess } from "node:child_process";
import { join } from "node:path";
import { PassThrough, type Readable } from "node:stream";
import type { ErrorDetails } from "@/protocol/errors";
import type { ImportReport } from "@/protocol/import-export";
import type { DataDirectories } from "../core/config";
import { deserializeError, type LoggedError } from "../core/logger";
import { AppError } from "../core/errors";

type JobTask = { kind: "backup" } | { kind: "export" } | { kind: "import"; path: string };
export type JobRequest = JobTask & DataDirectories;
export type JobMessage = { progress: ImportReport } | { errorDetails: ErrorDetails; cause: LoggedError };

/** A small heap makes V8 collect garbage sooner, which keeps memory usage constant during a large import. */
const JOB_HEAP_OPTIONS = ["--max-old-space-size=768", "--max-semi-space-size=8"];

/** Runs each backup, import and export in a separate child process, so that they do not block streaming generations. */
export class JobRunner {
  private readonly childProcesses = new Set<ChildProcess>();
  private pendingBackup: Promise<void> | undefined;

  constructor(private readonly directories: DataDirectories) {}

  runBackup(): Promise<void> {
    this.pendingBackup ??= this.startJob({ kind: "backup" }).completion.finally(() => {
      this.pendingBackup = undefined;
    });
    return this.pendingBackup;
  }

  /** Imports the export at `path`. The last call of `onProgress` receives the final report. */
  runImport(path: string, onProgress: (report: ImportReport) => void): Promise<void> {
    return this.startJob({ kind: "import", path }, onProgress).completion;
  }

  /**
   * Returns the export zip as a stream, which is destroyed with an error if the job fails, so that a truncated archive
   * never appears complete.
   */
  runExport(): Readable {
    const { child, completion } = this.startJob({ kind: "export" });
    const archiveStream = new PassThrough().on("close", () => child.kill());
    child.stdout?.pipe(archiveStream, { end: false });
    completion.then(
      () => archiveStream.end(),
      (error: Error) => archiveStream.destroy(error),
    );
    return archiveStream;
  }

  stop(): void {
    for (const child of this.childProcesses) child.kill();
  }

  private startJob(task: JobTask, onProgress?: (report: ImportReport) => void) {
    // The build writes job-process.js next to the server bundle. The child does not inherit the environment, which
    // contains the API key.
    const child = fork(join(import.meta.dirname, "job-process.js"), {
      stdio: ["ignore", "pipe", "ignore", "ipc"],
      env: { NODE_ENV: "production", TZ: process.env.TZ },
      execArgv: JOB_HEAP_OPTIONS,
    });
    if (task.kind !== "export") child.stdout?.resume();
    this.childProcesses.add(child);
    let jobError = new AppError("UNKNOWN", `The ${task.kind} stopped before its end. Try it again.`, {
      retryable: true,
    });
    child.on("message", (message: JobMessage) => {
      if ("progress" in message) onProgress?.(message.progress);
      else
        jobError = new AppError(message.errorDetails.code, message.errorDetails.message, {
          cause: deserializeError(message.cause),
        });
    });
    const completion = new Promise<void>((resolve, reject) => {
      child
        .on("error", () => reject(jobError))
        .on("close", (exitCode) => (exitCode === 0 ? resolve() : reject(jobError)));
    });
    const { dataDir, backupDir } = this.directories;
    child.send({ ...task, dataDir, backupDir } satisfies JobRequest);
    return { child, completion: completion.finally(() => this.childProcesses.delete(child)) };
  }
}
