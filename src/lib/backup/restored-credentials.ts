import SQLite from "better-sqlite3";
import { UNCONFIRMED_PREFIX } from "../auth/confirmation";
import { listColumnNames, readDatabase } from "../db/database";
import { isAppError } from "../core/errors";

/** The tables that store credentials, ordered so that each table precedes the tables that reference it. */
const CREDENTIAL_TABLES = [
  "owner",
  "recovery_codes",
  "passkeys",
  "agent_tokens",
  "sessions",
  "revoked_sessions",
  "known_devices",
  "sign_in_failures",
  "push_keys",
  "push_subscriptions",
];
const LOOKUP_KEY_COLUMNS: Partial<Record<string, string>> = { passkeys: "credential_id", agent_tokens: "token_hash" };
const TOTP_STEP_MS = 30_000;

export interface RestoredCredentials {
  /** True if the password comes from the replaced database, false if it comes from the backup. */
  isCurrentPasswordRetained: boolean;
  /** Number of restored passkeys and agent tokens that are disabled until the owner confirms them. */
  unconfirmedCount: number;
  discardedRecoveryCodeCount: number;
}

type Row = Record<string, unknown>;

/** Returns all rows of `table`, or undefined if `file` or `table` is missing or unreadable. */
function readRows(file: string, table: string): Row[] | undefined {
  try {
    return readDatabase(file, (client) => client.prepare<[], Row>(`select * from ${table}`).all());
  } catch (error) {
    if (isAppError(error)) return undefined;
    throw error;
  }
}

/**
 * Replaces the contents of `table` with `rows`. Copies only `columns`, because the two databases may have different
 * schema versions.
 */
function replaceRows(client: SQLite.Database, table: string, columns: string[], rows: Row[]): void {
  client.exec(`delete from ${table}`);
  for (const row of rows) {
    const sharedColumns = columns.filter((column) => column in row);
    const columnList = sharedColumns.map((column) => `"${column}"`).join();
    // Skips push subscriptions without a session, which occur if the `sessions` table was unreadable.
    const condition = table === "push_subscriptions" ? "where :session_id in (select id from sessions)" : "";
    const parameterList = sharedColumns.map((column) => `:${column}`).join();
    client.prepare(`insert into ${table} (${columnList}) select ${parameterList} ${condition}`).run(row);
  }
}

/**
 * Invalidates the restored rows of `table` when its current rows are unreadable, because any of them may have been
 * revoked or used since the backup.
 */
function disableRows(client: SQLite.Database, table: string, result: RestoredCredentials): void {
  const keyColumn = LOOKUP_KEY_COLUMNS[table];
  if (keyColumn) {
    const statement = `update ${table} set ${keyColumn} = :prefix || replace(${keyColumn}, :prefix, '')`;
    result.unconfirmedCount += client.prepare(statement).run({ prefix: UNCONFIRMED_PREFIX }).changes;
  } else if (table === "recovery_codes") {
    result.discardedRecoveryCodeCount = client.prepare("delete from recovery_codes").run().changes;
  } else if (table === "sessions") {
    client.exec("delete from sessions");
  } else if (table === "owner") {
    const currentStep = Math.floor(Date.now() / TOTP_STEP_MS);
    client.prepare("update owner set totp_last_step = max(totp_last_step, ?)").run(currentStep);
  }
}

/**
 * Replaces the credentials in `restoredFile` with those in `currentFile`. If these are unreadable, keeps the backup's
 * password and disables its other credentials. A `currentFile` without an `owner` row, such as the empty database
 * created after the data directory was lost, is treated as missing.
 */
export function reconcileCredentials(restoredFile: string, currentFile: string): RestoredCredentials {
  const isCurrentPasswordRetained = Boolean(readRows(currentFile, "owner")?.length);
  const result = { isCurrentPasswordRetained, unconfirmedCount: 0, discardedRecoveryCodeCount: 0 };
  const client = new SQLite(restoredFile);
  try {
    client.pragma("foreign_keys = ON");
    client.pragma("secure_delete = ON");
    client.transaction(() => {
      for (const table of CREDENTIAL_TABLES) {
        const columns = listColumnNames(client, table);
        if (columns.length === 0) continue;
        const currentRows = isCurrentPasswordRetained ? readRows(currentFile, table) : undefined;
        if (currentRows) replaceRows(client, table, columns, currentRows);
        else disableRows(client, table, result);
      }
    })();
    return result;
  } finally {
    client.close();
  }
}
