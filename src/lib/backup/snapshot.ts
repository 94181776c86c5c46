import { constants } from "node:fs";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import SQLite from "better-sqlite3";
import { deleteTemporaryData, hasTemporaryData } from "../conversations/temporary-conversations";
import { findIntegrityError } from "../db/database";
import { getErrorCode, AppError } from "../core/errors";
import { compactSearchIndex } from "../search/index-compaction";
import { flushToDisk } from "./upload-copies";

const ALL_PAGES = 2 ** 31 - 1;

const createCorruptionError = (file: string, detail: string, cause?: unknown) =>
  new AppError("STORAGE_ERROR", `${file} is damaged (${detail}). Restore an earlier backup.`, { cause });

/** Removes temporary conversations and the index terms of deleted messages from `file`, which must not be in use. */
export function sanitizeDatabase(file: string): void {
  const client = new SQLite(file);
  try {
    client.pragma("journal_mode = MEMORY");
    client.pragma("secure_delete = ON");
    deleteTemporaryData(client);
    // Switches to an on-disk journal, because an in-memory one would grow to the size of the search index.
    client.pragma("journal_mode = DELETE");
    compactSearchIndex(client);
  } finally {
    client.close();
  }
}

/**
 * Copies the database at `sourcePath`, and returns the copy's path: in `scratchDirectory` if it contains temporary
 * data, otherwise `targetPath`.
 */
async function copyPages(sourcePath: string, targetPath: string, scratchDirectory: string): Promise<string> {
  const client = new SQLite(sourcePath, { readonly: true });
  try {
    // One read transaction covers both the check and the copy.
    client.exec("begin");
    const needsScratch = hasTemporaryData(client);
    if (needsScratch) await mkdir(scratchDirectory, { recursive: true });
    const rawCopyPath = needsScratch ? join(scratchDirectory, "snapshot.db") : targetPath;
    await client.backup(rawCopyPath, { progress: () => ALL_PAGES });
    return rawCopyPath;
  } finally {
    client.close();
  }
}

/**
 * Writes a consistent, verified copy of the database at `sourcePath` to `targetPath`, even during concurrent writes.
 * Temporary conversations are removed in `scratchDirectory`, so they are never written to the volume of `targetPath`.
 */
export async function writeSnapshot(sourcePath: string, targetPath: string, scratchDirectory: string): Promise<void> {
  try {
    const rawCopyPath = await copyPages(sourcePath, targetPath, scratchDirectory);
    sanitizeDatabase(rawCopyPath);
    if (rawCopyPath !== targetPath) {
      await copyFile(rawCopyPath, targetPath, constants.COPYFILE_FICLONE);
      await rm(rawCopyPath);
    }
  } catch (error) {
    const code = getErrorCode(error);
    throw code?.includes("CORRUPT") ? createCorruptionError(sourcePath, code, error) : error;
  }
  await flushToDisk(targetPath);
  const integrityError = findIntegrityError(targetPath, "integrity_check");
  if (integrityError) throw createCorruptionError(sourcePath, integrityError);
}
