import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HOUR_MS } from "@/protocol/time";
import type { DataDirectories } from "../core/config";
import { DATABASE_FILE } from "../db/database";
import { maskCopiedRecordings } from "../recordings/backup-masking";
import { RECORDINGS_FILE } from "../recordings/recordings-file";
import { copyStarredRecordings } from "../recordings/starred-copy";
import { getErrorCode, isAppError, AppError } from "../core/errors";
import { listBackups, BACKUP_METADATA_FILE, type Backup, type BackupMetadata } from "./backup-list";
import { getScratchDirectory, withBackupLock } from "./backup-lock";
import { prepareBackupDirectory, recordBackupLocation } from "./backup-volume";
import { isSupersededBy } from "./lineage";
import { completePendingRestore } from "./pending-restore";
import { selectExpiredBackups } from "./retention";
import { writeSnapshot } from "./snapshot";
import { collectUploads } from "./upload-copies";

const UNFINISHED_PREFIX = ".unfinished-";
const ABANDONED_AFTER_MS = 12 * HOUR_MS;

export const formatFileTimestamp = (timeMs: number) => new Date(timeMs).toISOString().replace(/[:.]/g, "-");

/**
 * Returns the name prefix of unfinished backups of `dataDir`. It includes a hash of `dataDir`, because several data
 * directories may share one BACKUP_DIR.
 */
const getUnfinishedPrefix = (dataDir: string) => `${UNFINISHED_PREFIX}${hash("sha256", dataDir).slice(0, 8)}-`;

/**
 * Removes the directories left by killed backups. The backup lock covers only `dataDir`, so those of other data
 * directories are removed only after `ABANDONED_AFTER_MS`.
 */
async function removeUnfinishedBackups({ dataDir, backupDir }: DataDirectories): Promise<void> {
  for (const name of await readdir(backupDir)) {
    if (!name.startsWith(UNFINISHED_PREFIX)) continue;
    const path = join(backupDir, name);
    const isForOtherDataDirectory =
      name.includes("-", UNFINISHED_PREFIX.length) && !name.startsWith(getUnfinishedPrefix(dataDir));
    if (!isForOtherDataDirectory || (await stat(path)).mtimeMs < Date.now() - ABANDONED_AFTER_MS)
      await rm(path, { recursive: true, force: true });
  }
}

/**
 * Deletes each expired backup that a newer backup supersedes. Returns the paths of the expired backups that were
 * retained.
 */
async function removeExpiredBackups(directories: DataDirectories): Promise<string[]> {
  const backups = await listBackups(directories);
  const expiredBackups = selectExpiredBackups(backups);
  const newerPaths: string[] = [];
  const retainedPaths: string[] = [];
  for (const backup of backups) {
    const { path } = backup;
    const isExpired = expiredBackups.includes(backup);
    if (isExpired && newerPaths.some((newerPath) => isSupersededBy(path, newerPath))) {
      // Deletes the metadata file first, so that a partially deleted directory is never listed as a backup.
      await rm(join(path, BACKUP_METADATA_FILE), { force: true });
      await rm(path, { recursive: true, force: true });
      continue;
    }
    newerPaths.unshift(path);
    if (isExpired) retainedPaths.push(path);
  }
  return retainedPaths;
}

async function writeBackup(directories: DataDirectories, reason: Backup["reason"]): Promise<Backup> {
  const { dataDir, backupDir } = directories;
  prepareBackupDirectory(directories);
  await removeUnfinishedBackups(directories);
  const previousBackups = await listBackups(directories);
  const stagingDirectory = await mkdtemp(join(backupDir, getUnfinishedPrefix(dataDir)));
  try {
    const takenAt = Date.now();
    await writeSnapshot(
      join(dataDir, DATABASE_FILE),
      join(stagingDirectory, DATABASE_FILE),
      getScratchDirectory(dataDir),
    );
    const uploadSummary = await collectUploads(stagingDirectory, [
      ...previousBackups.slice(0, 1).map(({ path }) => ({ directory: path, allowHardLink: true })),
      { directory: dataDir, allowHardLink: false },
    ]);
    const hasCopiedRecordings =
      copyStarredRecordings(dataDir, stagingDirectory) && (await maskCopiedRecordings(stagingDirectory));
    if (!hasCopiedRecordings) uploadSummary.missingFiles.push(RECORDINGS_FILE);
    const bytes = uploadSummary.bytes + (await stat(join(stagingDirectory, DATABASE_FILE))).size;
    const metadata: BackupMetadata = { takenAt, reason, dataDir, bytes, missingFiles: uploadSummary.missingFiles };
    await writeFile(join(stagingDirectory, BACKUP_METADATA_FILE), JSON.stringify(metadata), { flush: true });
    const path = join(backupDir, formatFileTimestamp(takenAt));
    await rename(stagingDirectory, path);
    return { ...metadata, path };
  } finally {
    await rm(stagingDirectory, { recursive: true, force: true });
  }
}

interface BackupResult extends Backup {
  /** Paths of expired backups that were retained because they contain history that no newer backup has. */
  retainedPaths: string[];
}

/**
 * Creates a verified backup, and only then deletes expired backups. Supports the schema of every release, and can run
 * while the server is running.
 */
export async function createBackup(directories: DataDirectories, reason: Backup["reason"]): Promise<BackupResult> {
  const { dataDir, backupDir } = directories;
  await completePendingRestore(dataDir);
  if (!existsSync(join(dataDir, DATABASE_FILE)))
    throw new AppError("NOT_FOUND", `There is no database in ${dataDir} to back up. Check DATA_DIR.`);
  return withBackupLock(dataDir, async () => {
    const backup = await writeBackup(directories, reason).catch((error: unknown) => {
      if (isAppError(error)) throw error;
      const code = getErrorCode(error) ?? "";
      const recoveryHint = /CORRUPT|NOTADB/.test(code)
        ? "The database is damaged: restore an earlier backup."
        : `Check that it and ${dataDir} can be written to and have room, or set BACKUP_DIR.`;
      throw new AppError("STORAGE_ERROR", `No backup was made in ${backupDir} (${code}). ${recoveryHint}`, {
        cause: error,
      });
    });
    const retainedPaths = await removeExpiredBackups(directories);
    recordBackupLocation(directories);
    return { ...backup, retainedPaths };
  });
}
