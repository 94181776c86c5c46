import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lockDataDir } from "../db/database";

const LOCK_POLL_INTERVAL_MS = 200;

/**
 * Returns the working directory of a backup or restore. It may contain temporary conversations, so it is deleted before
 * the lock is released.
 */
export const getScratchDirectory = (dataDir: string) => join(dataDir, "restoring");

const removeScratchDirectory = (dataDir: string) =>
  rmSync(getScratchDirectory(dataDir), { recursive: true, force: true });

/** Runs `callback` once no other backup or restore of `dataDir` is running. Not reentrant. */
export async function withBackupLock<Result>(
  dataDir: string,
  callback: () => Result | Promise<Result>,
): Promise<Result> {
  let lock = lockDataDir(dataDir, "backup", 0);
  while (!lock) {
    await sleep(LOCK_POLL_INTERVAL_MS);
    lock = lockDataDir(dataDir, "backup", 0);
  }
  try {
    removeScratchDirectory(dataDir);
    return await callback();
  } finally {
    removeScratchDirectory(dataDir);
    lock.release();
  }
}

/** Removes the scratch directory left by a killed backup or restore. Does nothing while the backup lock is held. */
export function removeAbandonedScratch(dataDir: string): void {
  if (!existsSync(getScratchDirectory(dataDir))) return;
  const lock = lockDataDir(dataDir, "backup", 0);
  if (!lock) return;
  try {
    removeScratchDirectory(dataDir);
  } finally {
    lock.release();
  }
}
