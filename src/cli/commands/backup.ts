import { resolve } from "node:path";
import { restoreBackup } from "@/lib/backup/restore";
import { rotateLogs } from "@/lib/backup/rotate-logs";
import { createBackup } from "@/lib/backup/create-backup";
import { formatCount, formatBytes } from "@/protocol/format";
import { loadCurrentConfig, MIGRATIONS_DIRECTORY } from "../support/installation";

function warnAboutMissingFiles(fileIds: string[]): void {
  if (fileIds.length > 0)
    console.error(
      `Lost or damaged, and so left out: ${formatCount(fileIds.length, "file")} (${fileIds.slice(0, 3).join(", ")}).`,
    );
}

export async function runBackupCommand({ rotateLogs: logDirectory }: { rotateLogs?: string }): Promise<void> {
  try {
    const { path, bytes, missingFiles, retainedPaths } = await createBackup(loadCurrentConfig(), "routine");
    warnAboutMissingFiles(missingFiles);
    for (const retainedPath of retainedPaths)
      console.log(`Kept ${retainedPath}, which holds history that no newer backup has.`);
    console.log(`Backed up and verified ${formatBytes(bytes)}.\n${path}`);
  } finally {
    if (logDirectory) await rotateLogs(logDirectory);
  }
}

export async function runRestoreCommand(path: string): Promise<void> {
  const { dataDir } = loadCurrentConfig();
  const {
    replacedDataDirectory,
    missingFiles,
    hasMergedLedger,
    isCurrentPasswordRetained,
    unconfirmedCount,
    discardedRecoveryCodeCount,
  } = await restoreBackup(resolve(path), dataDir, MIGRATIONS_DIRECTORY);
  warnAboutMissingFiles(missingFiles);
  console.log(
    isCurrentPasswordRetained
      ? `Restored into ${dataDir}. Your current password stays in force.`
      : `Restored into ${dataDir}, with the password that was in use at the backup.`,
  );
  if (!hasMergedLedger)
    console.log(
      "No current ledger could be read, so anything spent since the backup is missing from Usage and the budgets.",
    );
  if (unconfirmedCount > 0)
    console.log(
      `Passkeys and agent tokens that may have been revoked since: ${unconfirmedCount}. Each is off until you confirm it in Settings.`,
    );
  if (discardedRecoveryCodeCount > 0)
    console.log(
      "The backup's recovery codes are void, as any may have been used since. For new ones, turn one-time codes off and on in Settings.",
    );
  if (replacedDataDirectory) console.log(`What was there is kept in ${replacedDataDirectory}`);
}
