// A restore commits by renaming its staging directory to `PENDING_DIRECTORY`. The later steps are idempotent and are
// repeated by the next process that opens the data, so a kill at any point leaves either the old data or the restored
// data.
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { hasTemporaryData } from "../conversations/temporary-conversations";
import { findIntegrityError, DATABASE_FILE, readDatabase } from "../db/database";
import { removeUpload, UPLOADS_DIRECTORY } from "../files/file-store";
import { RECORDINGS_FILE } from "../recordings/recordings-file";
import { mergeStarredRecordings } from "../recordings/starred-copy";
import { isAppError } from "../core/errors";
import { withBackupLock } from "./backup-lock";
import { sanitizeDatabase } from "./snapshot";

const PENDING_DIRECTORY = "restore-pending";
/** Contains the name of the subdirectory of the data directory that receives the replaced files. */
const REPLACED_DATA_NAME_FILE = "set-aside-name";

export const hasPendingRestore = (dataDir: string) => existsSync(join(dataDir, PENDING_DIRECTORY));

function syncDirectory(directory: string): void {
  const descriptor = openSync(directory, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Commits and applies the restore in `stagingDirectory`. The caller must hold the backup lock. */
export function commitRestore(dataDir: string, stagingDirectory: string, replacedDataDirectoryName: string): void {
  writeFileSync(join(stagingDirectory, REPLACED_DATA_NAME_FILE), replacedDataDirectoryName, { flush: true });
  syncDirectory(stagingDirectory);
  renameSync(stagingDirectory, join(dataDir, PENDING_DIRECTORY));
  syncDirectory(dataDir);
  applyPendingRestore(dataDir);
}

/**
 * Purges temporary conversations and their uploads from the replaced data in `directory`, which no server will open.
 * Skips a corrupt database.
 */
function purgeTemporaryData(directory: string): void {
  const databasePath = join(directory, DATABASE_FILE);
  try {
    if (!readDatabase(databasePath, hasTemporaryData) || findIntegrityError(databasePath, "quick_check")) return;
  } catch (error) {
    if (isAppError(error)) return;
    throw error;
  }
  const listFileIds = () =>
    new Set(readDatabase(databasePath, (client) => client.prepare<[], string>("select id from files").pluck().all()));
  const previousFileIds = listFileIds();
  sanitizeDatabase(databasePath);
  for (const id of previousFileIds.difference(listFileIds())) removeUpload(join(directory, UPLOADS_DIRECTORY), id);
}

function applyPendingRestore(dataDir: string): void {
  const pendingDirectory = join(dataDir, PENDING_DIRECTORY);
  const nameFile = join(pendingDirectory, REPLACED_DATA_NAME_FILE);
  if (existsSync(nameFile)) {
    const replacedDataDirectory = join(dataDir, readFileSync(nameFile, "utf8"));
    const replaceEntry = (name: string) => {
      if (!existsSync(join(pendingDirectory, name))) return;
      for (const entry of [`${name}-wal`, `${name}-shm`, name]) {
        if (!existsSync(join(dataDir, entry))) continue;
        mkdirSync(replacedDataDirectory, { recursive: true });
        renameSync(join(dataDir, entry), join(replacedDataDirectory, entry));
      }
      renameSync(join(pendingDirectory, name), join(dataDir, name));
    };
    replaceEntry(UPLOADS_DIRECTORY);
    replaceEntry(DATABASE_FILE);
    if (!mergeStarredRecordings(pendingDirectory, dataDir)) replaceEntry(RECORDINGS_FILE);
    syncDirectory(dataDir);
    purgeTemporaryData(replacedDataDirectory);
    rmSync(nameFile);
  }
  rmSync(pendingDirectory, { recursive: true });
}

/** Completes a restore that was killed after its commit. Call before opening the database in `dataDir`. */
export async function completePendingRestore(dataDir: string): Promise<void> {
  if (!hasPendingRestore(dataDir)) return;
  await withBackupLock(dataDir, () => {
    if (hasPendingRestore(dataDir)) applyPendingRestore(dataDir);
  });
}
