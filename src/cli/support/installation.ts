import { join, resolve } from "node:path";
import { createBackup } from "@/lib/backup/create-backup";
import { completePendingRestore } from "@/lib/backup/pending-restore";
import { loadConfig, type Config } from "@/lib/core/config";
import { AppError } from "@/lib/core/errors";
import { DATABASE_FILE, lockDataDir, openDatabase, type Database, type DataLock } from "@/lib/db/database";
import { applyMigrations, needsMigration, readSchemaVersion } from "@/lib/db/migration";

/** The package directory. This module runs from a bundle in `dist/`, one level below it. */
export const PACKAGE_ROOT = resolve(import.meta.dirname, "..");
export const MIGRATIONS_DIRECTORY = join(PACKAGE_ROOT, "drizzle");

export const getEnvFilePath = () => resolve(process.env.ENV_FILE || ".env");
export const loadCurrentConfig = () => loadConfig(process.env, getEnvFilePath());

/**
 * Completes an interrupted restore, backs up the database and applies the pending migrations, then opens it. Throws
 * CONFLICT if migrations are pending and `lock` is null, which means that a server is running.
 */
export async function migrateAndOpenDatabase(config: Config, lock: DataLock | null): Promise<Database> {
  const { dataDir } = config;
  await completePendingRestore(dataDir);
  const file = join(dataDir, DATABASE_FILE);
  if (needsMigration(file, MIGRATIONS_DIRECTORY)) {
    if (!lock)
      throw new AppError("CONFLICT", `A server of an older release is using ${dataDir}. Restart it, then try again.`);
    if (readSchemaVersion(file) > 0) await createBackup(config, "upgrade");
    applyMigrations(dataDir, MIGRATIONS_DIRECTORY);
  }
  return openDatabase(dataDir);
}

/**
 * Runs `callback` with an open database, concurrently with a running server if there is one. Holds the data directory
 * lock only during migration, so a server can start while `callback` runs.
 */
export async function withDatabase<Result>(
  callback: (db: Database, config: Config) => Result | Promise<Result>,
  config = loadCurrentConfig(),
): Promise<Result> {
  const lock = lockDataDir(config.dataDir);
  const db = await migrateAndOpenDatabase(config, lock).finally(() => lock?.release());
  try {
    return await callback(db, config);
  } finally {
    db.$client.close();
  }
}
