import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { EMPTY_IMPORT_REPORT, type ImportState } from "@/protocol/import-export";
import { HOUR_MS } from "@/protocol/time";
import type { Config } from "../core/config";
import type { ChangeFeed } from "../core/change-feed";
import type { JobRunner } from "../processes/job-runner";
import type { AppLogger } from "../core/logger";
import { toAppError, isServerError, AppError } from "../core/errors";

const PARTIAL_UPLOAD_FILE = "uploading";
const ABANDONED_AFTER_MS = HOUR_MS;

interface ImportChunk {
  id: string;
  offset: number;
  /** The size of the whole file, in bytes. */
  size: number;
}

/**
 * Runs imports started from Settings, one at a time. The file is uploaded in chunks, and the import continues if the
 * client disconnects.
 */
export class ImportService {
  /** The state of the running import, or of the last one if none is running. */
  state: ImportState | null = null;
  private upload: { id: string; receivedBytes: number; lastChunkAt: number } | undefined;
  private isSuspended = false;
  private readonly uploadDirectory: string;

  constructor(
    private readonly dependencies: { config: Config; changeFeed: ChangeFeed; jobRunner: JobRunner; log: AppLogger },
  ) {
    this.uploadDirectory = join(dependencies.config.dataDir, "importing");
  }

  /**
   * Restarts an import that was interrupted by a server restart, which is safe because imports are idempotent. Called
   * at startup.
   */
  resume(): void {
    const id =
      existsSync(this.uploadDirectory) &&
      readdirSync(this.uploadDirectory).find((name) => name !== PARTIAL_UPLOAD_FILE);
    if (id) void this.runImport(id);
    else this.discardUploads();
  }

  /** Prevents deletion of the uploaded file when the job ends. Call before stopping the job at shutdown. */
  suspend(): void {
    this.isSuspended = true;
  }

  discardAbandonedUpload(): void {
    if (this.upload && this.state?.status !== "running" && Date.now() - this.upload.lastChunkAt > ABANDONED_AFTER_MS)
      this.discardUploads();
  }

  /** Deletes all uploaded exports, which contain account details that the app does not need. */
  private discardUploads(): void {
    this.upload = undefined;
    rmSync(this.uploadDirectory, { recursive: true, force: true });
  }

  /**
   * Writes the chunk `bytes` at `offset`. Duplicate chunks are accepted. Starts the import when all `size` bytes are
   * received.
   */
  async receiveChunk({ id, offset, size }: ImportChunk, bytes: Buffer): Promise<void> {
    if (this.state?.id === id) return;
    if (this.state?.status === "running")
      throw new AppError("CONFLICT", "Another import is running. Wait for it to end.");
    if (offset === 0 && this.upload?.id !== id) {
      this.discardUploads();
      this.upload = { id, receivedBytes: 0, lastChunkAt: Date.now() };
    }
    const { upload } = this;
    const endOffset = offset + bytes.length;
    if (upload?.id !== id || offset > upload.receivedBytes || endOffset > size)
      throw new AppError("CONFLICT", "The upload was interrupted. Choose the file again.");

    const path = join(this.uploadDirectory, PARTIAL_UPLOAD_FILE);
    try {
      await mkdir(this.uploadDirectory, { recursive: true });
      const fileHandle = await open(path, upload.receivedBytes === 0 ? "w" : "r+");
      await pipeline([bytes], fileHandle.createWriteStream({ start: offset }));
    } catch (error) {
      this.discardUploads();
      throw error;
    }
    upload.receivedBytes = Math.max(upload.receivedBytes, endOffset);
    upload.lastChunkAt = Date.now();
    if (upload.receivedBytes < size || this.upload !== upload || this.state?.id === id) return;
    mkdirSync(join(this.uploadDirectory, id));
    renameSync(path, this.getUploadPath(id));
    void this.runImport(id);
  }

  /**
   * Returns the path of the upload `id`. Its base name appears in the import report if the upload is a single JSON
   * file.
   */
  private getUploadPath(id: string): string {
    return join(this.uploadDirectory, id, "The file");
  }

  private async runImport(id: string): Promise<void> {
    let report = EMPTY_IMPORT_REPORT;
    const publishStatus = (status: ImportState["status"], failureMessage?: string) => {
      const state = (this.state = { id, status, report, failure: failureMessage });
      this.dependencies.changeFeed.publish(() => ({ type: "import.changed", state }));
    };
    publishStatus("running");
    const failure = await this.dependencies.jobRunner
      .runImport(this.getUploadPath(id), (progress) => {
        report = progress;
        publishStatus("running");
      })
      .catch((error: unknown) => {
        if (isServerError(error)) this.dependencies.log.error({ error }, "import failed");
        return toAppError(error).message;
      });
    if (this.isSuspended) return;
    this.discardUploads();
    this.dependencies.changeFeed.publish(() => ({ type: "anything.changed" }));
    publishStatus(failure ? "failed" : "done", failure || undefined);
  }
}
