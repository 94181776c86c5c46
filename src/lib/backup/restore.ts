import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { DATABASE_FILE, acquireExclusiveLock } from "../db/database";
import { needsMigration, readSchemaVersion } from "../db/migration";
import { RECORDINGS_FILE } from "../recordings/recordings-file";
import { copyStarredRecordings } from "../recordings/starred-copy";
import { AppError } from "../core/errors";
import { getScratchDirectory, withBackupLock } from "./backup-lock";
import { commitRestore, completePendingRestore } from "./pending-restore";
import { reconcileCredentials, type RestoredCredentials } from "./restored-credentials";
import { mergeCurrentLedger } from "./restored-ledger";
import { writeSnapshot } from "./snapshot";
import { formatFileTimestamp } from "./create-backup";
import { collectUploads } from "./upload-copies";

interface RestoreResult extends RestoredCredentials {
  /** The directory that contains the replaced data, if there was any. */
  replacedDataDirectory?: string;
  missingFiles: string[];
  /** False if the replaced database's ledger was unreadable, in which case usage since the backup is missing. */
  hasMergedLedger: boolean;
}

function resolveBackupDatabase(path: string, migrationsDirectory: string): string {
  if (!existsSync(path)) throw new AppError("NOT_FOUND", `There is nothing at ${path}.`);
  const databasePath = statSync(path).isDirectory() ? join(path, DATABASE_FILE) : path;
  try {
    if (readSchemaVersion(databasePath) === 0) throw new Error(`${databasePath} has no migrations.`);
  } catch (cause) {
    throw new AppError(
      "INVALID_REQUEST",
      path.toLowerCase().endsWith(".zip")
        ? `${path} is a zip. Unzip it if it holds a backup; an export goes in with "spchat import".`
        : `${path} is not a backup, or is damaged. Give one of the dated folders in BACKUP_DIR.`,
      { cause },
    );
  }
  needsMigration(databasePath, migrationsDirectory);
  return databasePath;
}

/** Copies the backup into `stagingDirectory` and verifies it. Returns the names of the missing files. */
async function stageBackup(sourceFile: string, dataDir: string, stagingDirectory: string): Promise<string[]> {
  mkdirSync(stagingDirectory);
  await writeSnapshot(sourceFile, join(stagingDirectory, DATABASE_FILE), stagingDirectory);
  const { missingFiles } = await collectUploads(stagingDirectory, [
    { directory: dataDir, allowHardLink: true },
    { directory: dirname(sourceFile), allowHardLink: false },
  ]);
  return copyStarredRecordings(dirname(sourceFile), stagingDirectory)
    ? missingFiles
    : [...missingFiles, RECORDINGS_FILE];
}

/** Restores the backup at `path` into `dataDir`. Replaces nothing until the backup has been copied and verified. */
export async function restoreBackup(
  path: string,
  dataDir: string,
  migrationsDirectory: string,
): Promise<RestoreResult> {
  await completePendingRestore(dataDir);
  const sourceFile = resolveBackupDatabase(path, migrationsDirectory);
  const writerLock = acquireExclusiveLock(dataDir, "Stop it, then restore.");
  return withBackupLock(dataDir, async () => {
    const stagingDirectory = getScratchDirectory(dataDir);
    const missingFiles = await stageBackup(sourceFile, dataDir, stagingDirectory);
    const credentials = reconcileCredentials(join(stagingDirectory, DATABASE_FILE), join(dataDir, DATABASE_FILE));
    const hasMergedLedger = mergeCurrentLedger(join(stagingDirectory, DATABASE_FILE), join(dataDir, DATABASE_FILE));
    const replacedDataDirectoryName = `set-aside-${formatFileTimestamp(Date.now())}`;
    commitRestore(dataDir, stagingDirectory, replacedDataDirectoryName);
    const replacedDataDirectory = join(dataDir, replacedDataDirectoryName);
    return {
      ...credentials,
      missingFiles,
      hasMergedLedger,
      replacedDataDirectory: existsSync(replacedDataDirectory) ? replacedDataDirectory : undefined,
    };
  }).finally(() => writerLock.release());
}
