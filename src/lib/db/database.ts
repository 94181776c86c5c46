import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import SQLite from "better-sqlite3";
import { drizzle, type BetterSQLite3Database } from "drizzle-orm/better-sqlite3";
import { LruCache } from "@/protocol/lru-cache";
import { isOnUnmountedDrive } from "../core/mounts";
import { getErrorCode, AppError } from "../core/errors";

export type Database = Omit<BetterSQLite3Database, "transaction"> & {
  $client: SQLite.Database;
  transaction<Result>(callback: () => Result): Result;
};

export const DATABASE_FILE = "chat.db";

const STATEMENT_CACHE_SIZE = 300;

export interface DataLock {
  release(): void;
}

/**
 * Acquires the lock `lockName` on `dataDir`. Returns null if another process holds it for `timeoutMs`. The lock is an
 * exclusive transaction on a dedicated file, so the operating system releases it when the process exits or crashes.
 */
export function lockDataDir(
  dataDir: string,
  lockName: "server" | "import" | "backup" = "server",
  timeoutMs = 300,
): DataLock | null {
  if (isOnUnmountedDrive(dataDir))
    throw new AppError("STORAGE_ERROR", `DATA_DIR ${dataDir} does not exist. Mount its drive, or create the folder.`);
  try {
    mkdirSync(dataDir, { recursive: true });
    chmodSync(dataDir, 0o700);
  } catch (error) {
    throw new AppError("STORAGE_ERROR", `DATA_DIR ${dataDir} cannot be used as a folder (${getErrorCode(error)}).`, {
      cause: error,
    });
  }
  const lock = new SQLite(join(dataDir, `${lockName}.lock`), { timeout: timeoutMs });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
    return { release: () => lock.close() };
  } catch (error) {
    lock.close();
    if (getErrorCode(error) === "SQLITE_BUSY") return null;
    throw error;
  }
}

/**
 * Acquires the server and import locks, for operations that replace or migrate the database. `remedy` is appended to
 * the error thrown if a server is running.
 */
export function acquireExclusiveLock(dataDir: string, recoveryHint: string): DataLock {
  const serverLock = lockDataDir(dataDir);
  if (!serverLock) throw new AppError("CONFLICT", `A server is running on ${dataDir}. ${recoveryHint}`);
  const importLock = lockDataDir(dataDir, "import");
  if (importLock)
    return {
      release: () => {
        importLock.release();
        serverLock.release();
      },
    };
  serverLock.release();
  throw new AppError("CONFLICT", `An import is running on ${dataDir}. Wait for it to end.`);
}

/**
 * Runs `callback` with a read-only connection to `file`, which may have any schema version. Throws STORAGE_ERROR if it
 * is not a readable database.
 */
export function readDatabase<Result>(file: string, callback: (client: SQLite.Database) => Result): Result {
  try {
    const client = new SQLite(file, { readonly: true });
    try {
      return callback(client);
    } finally {
      client.close();
    }
  } catch (error) {
    throw new AppError(
      "STORAGE_ERROR",
      `${file} is not a readable database (${getErrorCode(error)}). Restore a backup.`,
      {
        cause: error,
      },
    );
  }
}

/** Returns the column names of `table`, or an empty array if the database's schema version has no such table. */
export const listColumnNames = (client: SQLite.Database, table: string): string[] =>
  client.prepare<[string], string>("select name from pragma_table_info(?)").pluck().all(table);

/** Runs `pragmaName` on `file` and returns the first error that SQLite reports, or undefined if there is none. */
export function findIntegrityError(file: string, pragmaName: "integrity_check" | "quick_check"): string | undefined {
  const checkResult = String(readDatabase(file, (client) => client.pragma(`${pragmaName}(1)`, { simple: true })));
  return checkResult === "ok" ? undefined : checkResult.replace(/\s+/g, " ");
}

/**
 * Wraps `client` with a prepared statement cache, because Drizzle prepares a query on every execution. Resets raw mode,
 * which Drizzle leaves enabled.
 */
function addStatementCache(client: SQLite.Database): SQLite.Database {
  const statementCache = new LruCache<SQLite.Statement>(STATEMENT_CACHE_SIZE);
  const prepareStatement = (sqlText: string) => {
    const statement = statementCache.getOrCompute(sqlText, () => client.prepare(sqlText));
    return statement.reader ? statement.raw(false) : statement;
  };
  return Object.assign(Object.create(client), { prepare: prepareStatement });
}

/** Opens the database in `dataDir`. All migrations must have been applied: see `applyMigrations`. */
export function openDatabase(dataDir: string): Database {
  const client = new SQLite(join(dataDir, DATABASE_FILE));
  client.pragma("journal_mode = WAL");
  client.pragma("synchronous = NORMAL");
  // On macOS, a plain fsync does not flush the drive's write cache.
  client.pragma("fullfsync = ON");
  // A checkpoint blocks on disk I/O. The server checkpoints in a worker thread, so this threshold (24,000 pages) is a
  // fallback.
  client.pragma("wal_autocheckpoint = 24000");
  client.pragma("foreign_keys = ON");
  // Overwrites deleted content, so that it does not remain in free pages and get copied into backups.
  client.pragma("secure_delete = ON");

  // Uses BEGIN IMMEDIATE: a deferred transaction that reads first fails without waiting if an import writes
  // concurrently.
  const runTransaction = <Result>(callback: () => Result) => client.transaction(callback).immediate();
  return Object.assign(drizzle({ client: addStatementCache(client) }), {
    transaction: runTransaction,
    $client: client,
  });
}

/**
 * Runs `callback` with `busy_timeout` 0, so that a background task does not block the event loop while another
 * connection holds the lock.
 */
export function runWithoutBusyTimeout<Result>(client: SQLite.Database, callback: () => Result): Result {
  const previousTimeoutMs = client.pragma("busy_timeout", { simple: true });
  client.pragma("busy_timeout = 0");
  try {
    return callback();
  } finally {
    client.pragma(`busy_timeout = ${previousTimeoutMs}`);
  }
}

/**
 * Checkpoints and truncates the WAL, which otherwise retains deleted text. Returns false immediately if another
 * connection is using the WAL.
 */
export const truncateWal = ({ $client: client }: Database): boolean =>
  runWithoutBusyTimeout(client, () => client.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0);
