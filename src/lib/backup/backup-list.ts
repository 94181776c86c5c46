import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { BackupStatus } from "@/protocol/import-export";
import { HOUR_MS } from "@/protocol/time";
import type { DataDirectories } from "../core/config";

export const BACKUP_METADATA_FILE = "backup.json";
// The 24-hour backup interval, plus 12 hours in case the Mac was asleep at the scheduled time.
const OVERDUE_THRESHOLD_MS = 36 * HOUR_MS;

const backupMetadataSchema = z.object({
  takenAt: z.number(),
  reason: z.enum(["routine", "upgrade"]),
  dataDir: z.string(),
  bytes: z.number(),
  /** Files that were already missing or corrupt when this backup was taken. */
  missingFiles: z.array(z.string()),
});

export type BackupMetadata = z.infer<typeof backupMetadataSchema>;
export type Backup = BackupMetadata & { path: string };

/** Reads the metadata of the backup at `path`. Returns undefined if the directory is not a complete backup. */
function readBackup(path: string): Promise<Backup | undefined> {
  return readFile(join(path, BACKUP_METADATA_FILE), "utf8")
    .then((json) => ({ ...backupMetadataSchema.parse(JSON.parse(json)), path }))
    .catch(() => undefined);
}

/**
 * Returns the backups of `dataDir`, newest first. Filters by `dataDir`, because several data directories may share one
 * BACKUP_DIR.
 */
export async function listBackups({ dataDir, backupDir }: DataDirectories): Promise<Backup[]> {
  const entryNames = await readdir(backupDir).catch(() => []);
  const backups = await Promise.all(
    entryNames.filter((name) => !name.startsWith(".")).map((name) => readBackup(join(backupDir, name))),
  );
  return backups.flatMap((backup) => (backup?.dataDir === dataDir ? backup : [])).sort((a, b) => b.takenAt - a.takenAt);
}

export async function getBackupStatus(directories: DataDirectories): Promise<BackupStatus> {
  const [latestBackup] = await listBackups(directories);
  const lastBackupOrCreationTime = latestBackup?.takenAt ?? (await stat(directories.dataDir)).birthtimeMs;
  return {
    last: latestBackup ? { takenAt: latestBackup.takenAt, bytes: latestBackup.bytes } : null,
    overdue: Date.now() - lastBackupOrCreationTime > OVERDUE_THRESHOLD_MS,
  };
}
