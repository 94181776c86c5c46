import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { parseJson } from "@/protocol/json";
import type { DataDirectories } from "../core/config";
import { getDeviceId, isOnUnmountedDrive } from "../core/mounts";
import { AppError } from "../core/errors";

const LOCATION_FILE = "backup-location.json";

const locationSchema = z.object({ backupDir: z.string(), onDataVolume: z.boolean() });

export const isOnDataVolume = ({ dataDir, backupDir }: DataDirectories) =>
  getDeviceId(dataDir) === getDeviceId(backupDir);

/** Returns the location of the last backup of `dataDir`, or undefined if none was recorded. */
function readLastLocation(dataDir: string): z.infer<typeof locationSchema> | undefined {
  const locationPath = join(dataDir, LOCATION_FILE);
  return existsSync(locationPath)
    ? locationSchema.safeParse(parseJson(readFileSync(locationPath, "utf8"))).data
    : undefined;
}

/** Throws if `backupDir` appears to be on a drive that is not mounted. Creates nothing. */
export function assertBackupVolumeMounted(directories: DataDirectories): void {
  const { dataDir, backupDir } = directories;
  // The default location, next to `dataDir`, is created on first use.
  if (backupDir === join(dirname(dataDir), "backups") && !existsSync(backupDir)) return;
  const lastLocation = readLastLocation(dataDir);
  const isLastLocation = lastLocation?.backupDir === backupDir;
  if (!existsSync(backupDir) && (isLastLocation || !existsSync(dirname(backupDir)) || isOnUnmountedDrive(backupDir)))
    throw new AppError(
      "STORAGE_ERROR",
      `No backup was made: BACKUP_DIR ${backupDir} does not exist. Mount its drive, or create the folder.`,
    );
  if (isLastLocation && !lastLocation.onDataVolume && isOnDataVolume(directories))
    throw new AppError(
      "STORAGE_ERROR",
      `No backup was made: BACKUP_DIR ${backupDir} was on another drive, and is now on the data's. Mount that drive, or delete ${join(dataDir, LOCATION_FILE)} to back up here.`,
    );
}

/** Creates `backupDir` if it does not exist. Throws instead if its drive appears to be unmounted. */
export function prepareBackupDirectory(directories: DataDirectories): void {
  assertBackupVolumeMounted(directories);
  mkdirSync(directories.backupDir, { recursive: true, mode: 0o700 });
}

/** Records `backupDir` and its volume after a backup, for `assertBackupVolumeMounted`. Writes only if they changed. */
export function recordBackupLocation(directories: DataDirectories): void {
  const { dataDir, backupDir } = directories;
  const onDataVolume = isOnDataVolume(directories);
  const lastLocation = readLastLocation(dataDir);
  if (lastLocation?.backupDir === backupDir && lastLocation.onDataVolume === onDataVolume) return;
  const locationPath = join(dataDir, LOCATION_FILE);
  writeFileSync(`${locationPath}.next`, JSON.stringify({ backupDir, onDataVolume }), { flush: true });
  renameSync(`${locationPath}.next`, locationPath);
}
