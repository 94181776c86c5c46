import { existsSync } from "node:fs";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { AppError } from "../core/errors";
import { openDatabase, readDatabase } from "./database";

/**
 * Returns the timestamp of the last migration applied to `file`, or 0 if the file is missing or has no migrations
 * table.
 */
export function readSchemaVersion(file: string): number {
  if (!existsSync(file)) return 0;
  return readDatabase(file, (client) =>
    client.prepare("select 1 from sqlite_master where name = '__drizzle_migrations'").get()
      ? Number(client.prepare("select max(created_at) from __drizzle_migrations").pluck().get())
      : 0,
  );
}

/** Returns whether `file` has pending migrations. Throws CONFLICT if its schema version is newer than this release. */
export function needsMigration(file: string, migrationsDirectory: string): boolean {
  const storedVersion = readSchemaVersion(file);
  const latestVersion = Math.max(
    ...readMigrationFiles({ migrationsFolder: migrationsDirectory }).map(({ folderMillis }) => folderMillis),
  );
  if (storedVersion > latestVersion)
    throw new AppError("CONFLICT", `${file} comes from a newer release and was left untouched. Upgrade the app.`);
  return storedVersion < latestVersion;
}

/** Applies the pending migrations. The caller must hold the lock on `dataDir` and have taken a backup. */
export function applyMigrations(dataDir: string, migrationsDirectory: string): void {
  const client = openDatabase(dataDir).$client;
  try {
    migrate(drizzle({ client }), { migrationsFolder: migrationsDirectory });
  } finally {
    client.close();
  }
}
