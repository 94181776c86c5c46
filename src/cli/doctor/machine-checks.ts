import { spawnSync } from "node:child_process";
import { existsSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { getBackupStatus, listBackups } from "@/lib/backup/backup-list";
import { assertBackupVolumeMounted, isOnDataVolume } from "@/lib/backup/backup-volume";
import { hasPendingRestore } from "@/lib/backup/pending-restore";
import type { Config } from "@/lib/core/config";
import { findIntegrityError, DATABASE_FILE, readDatabase } from "@/lib/db/database";
import { needsMigration } from "@/lib/db/migration";
import { UPLOADS_DIRECTORY } from "@/lib/files/file-store";
import { findExistingAncestor } from "@/lib/core/mounts";
import { RECORDINGS_FILE } from "@/lib/recordings/recordings-file";
import { toAppError, getErrorCode } from "@/lib/core/errors";
import { formatCount, formatBytes } from "@/protocol/format";
import { HOUR_MS } from "@/protocol/time";
import { getEnvFilePath, MIGRATIONS_DIRECTORY } from "../support/installation";
import { createFailure, createSuccess, createSkippedResult, createWarning, type CheckResult } from "./check-result";

const LOW_FREE_SPACE_BYTES = 2e9;
const CRITICAL_FREE_SPACE_BYTES = 200e6;

export function checkConfiguration({ publicOrigin, dataDir }: Config): CheckResult {
  if (existsSync(getEnvFilePath()) && statSync(getEnvFilePath()).mode & 0o077)
    return createFailure(`Other accounts can read ${getEnvFilePath()}. Run "chmod 600" on it.`);
  if (!/^https:|^http:\/\/(localhost|127\.0\.0\.1)(:|$)/.test(publicOrigin))
    return createFailure(
      "PUBLIC_URL is plain HTTP, so the password would travel unencrypted. Set it to the tunnel's https address.",
    );
  return createSuccess(`${publicOrigin}, with data in ${dataDir}`);
}

export function checkDatabase({ dataDir }: Config): CheckResult {
  const databasePath = join(dataDir, DATABASE_FILE);
  if (hasPendingRestore(dataDir)) return createFailure("A restore was interrupted. Start the app, which completes it.");
  if (!existsSync(databasePath))
    return createFailure(`There is none in ${dataDir}. Check DATA_DIR, or start the app once.`);
  if (needsMigration(databasePath, MIGRATIONS_DIRECTORY))
    return createFailure("It is from an older release. Restart the app, which backs it up and migrates it.");
  const integrityError = findIntegrityError(databasePath, "quick_check");
  if (integrityError)
    return createFailure(
      `It is damaged (${integrityError}). Stop the app, and run "spchat restore" on the last backup.`,
    );
  const countRows = (table: string) =>
    Number(readDatabase(databasePath, (client) => client.prepare(`select count(*) from ${table}`).pluck().get()));
  if (countRows("owner") === 0) return createFailure('It has no password. Run "spchat password".');
  const uploadIds = readDatabase(databasePath, (client) =>
    client.prepare<[], string>("select id from files").pluck().all(),
  );
  const missingUploadCount = uploadIds.filter((id) => !existsSync(join(dataDir, UPLOADS_DIRECTORY, id))).length;
  if (missingUploadCount > 0)
    return createWarning(
      `It names ${formatCount(missingUploadCount, "upload")} that the disk lacks. Copy uploads/ from the last backup into ${dataDir}.`,
    );
  return createSuccess(`${formatCount(countRows("messages"), "message")}, ${formatBytes(statSync(databasePath).size)}`);
}

export function checkRecordings({ dataDir }: Config): CheckResult {
  const databasePath = join(dataDir, RECORDINGS_FILE);
  if (!existsSync(databasePath)) return createSuccess("There are none yet.");
  let integrityError: string | undefined;
  try {
    integrityError = findIntegrityError(databasePath, "quick_check");
  } catch (error) {
    integrityError = getErrorCode(toAppError(error).cause) ?? "unreadable";
  }
  if (!integrityError) return createSuccess(formatBytes(statSync(databasePath).size));
  return createFailure(
    `${databasePath} is damaged (${integrityError}), so nothing is recorded. Stop the app, and move it and its -wal and -shm files away. For starred threads, put a backup's ${RECORDINGS_FILE} in its place.`,
  );
}

export function checkDiskSpace({ dataDir }: Config): CheckResult {
  const { bavail, bsize } = statfsSync(findExistingAncestor(dataDir));
  const freeSpaceText = `${formatBytes(bavail * bsize)} free`;
  if (bavail * bsize >= LOW_FREE_SPACE_BYTES) return createSuccess(freeSpaceText);
  return (bavail * bsize < CRITICAL_FREE_SPACE_BYTES ? createFailure : createWarning)(
    `Only ${freeSpaceText}. Free some space; a deploy needs about 2 GB.`,
  );
}

export function checkSleepSettings(): CheckResult {
  const { stdout, error } = spawnSync("pmset", ["-g"], { encoding: "utf8" });
  if (error) return createSkippedResult("This is not a Mac.");
  const getPowerSetting = (name: string) => new RegExp(`^\\s*${name}\\s+(.*)$`, "m").exec(stdout)?.[1] ?? "";
  if (!/^0|caffeinate/.test(getPowerSetting("sleep")))
    return createFailure(
      'The Mac will sleep, and then serves nothing. Deploy with ops/deploy.sh, or run "sudo pmset -a sleep 0".',
    );
  if (getPowerSetting("autorestart").startsWith("0"))
    return createWarning('The Mac stays off after a power cut. Run "sudo pmset -a autorestart 1".');
  return createSuccess("The Mac stays awake.");
}

export async function checkBackupAge(config: Config): Promise<CheckResult> {
  const [latestBackup] = await listBackups(config);
  if (!latestBackup)
    return createFailure(
      `There is none in ${config.backupDir}. Run "spchat backup"; ops/deploy.sh sets up a nightly one.`,
    );
  const ageText = `The last is ${formatCount(Math.floor((Date.now() - latestBackup.takenAt) / HOUR_MS), "hour")} old`;
  if ((await getBackupStatus(config)).overdue)
    return createFailure(`${ageText}. Run "spchat backup", and read logs/backup.log for why the nightly one failed.`);
  if (latestBackup.missingFiles.length > 0)
    return createWarning(
      `${ageText}, and lacks ${formatCount(latestBackup.missingFiles.length, "lost or damaged file")}. Copy what its backup.json lists from an older backup to the same place in DATA_DIR.`,
    );
  return createSuccess(`${ageText}.`);
}

export function checkBackupVolume(config: Config): CheckResult {
  assertBackupVolumeMounted(config);
  return isOnDataVolume(config)
    ? createWarning(
        "BACKUP_DIR is on the data's volume, so one failed disk loses both. Set it to a folder on another drive.",
      )
    : createSuccess("BACKUP_DIR is on another volume.");
}
