import type SQLite from "better-sqlite3";
import { DAY_MS } from "@/protocol/time";
import { listColumnNames } from "../db/database";
import { buildDeniedSql } from "./policy-sql";

/** How long a temporary conversation, or an unsent upload for one, is kept while idle. */
export const TEMPORARY_LIFETIME_MS = DAY_MS;

const EXCLUDED_FROM_BACKUP_SQL = buildDeniedSql("backUp");

const hasColumn = (client: SQLite.Database, table: string, column: string) =>
  listColumnNames(client, table).includes(column);

/** Returns whether a database of any schema version has a temporary conversation, or a file uploaded for one. */
export function hasTemporaryData(client: SQLite.Database): boolean {
  const hasFlaggedRow = (table: string, column: string, condition = `"${column}"`) =>
    hasColumn(client, table, column) && client.prepare(`select 1 from ${table} where ${condition}`).get() !== undefined;
  return (
    hasFlaggedRow("conversations", "temporary", EXCLUDED_FROM_BACKUP_SQL) ||
    hasFlaggedRow("files", "passing") ||
    hasFlaggedRow("file_holds", "temporary")
  );
}

/**
 * Deletes temporary conversations, and the files that only they reference, from `databaseCopy`, which may have any
 * schema version.
 */
export function deleteTemporaryData(databaseCopy: SQLite.Database): void {
  if (!hasColumn(databaseCopy, "conversations", "temporary")) return;
  const hasTemporaryFileColumn = hasColumn(databaseCopy, "files", "passing");
  const hasTemporaryLeaseColumn = hasColumn(databaseCopy, "file_holds", "temporary");
  databaseCopy.pragma("foreign_keys = ON");
  databaseCopy.pragma("temp_store = MEMORY");
  databaseCopy.exec(`
    begin;
    create temp table deleted_messages as select id from messages where conversation_id in (select id from conversations where ${EXCLUDED_FROM_BACKUP_SQL});
    create temp table candidate_files as select file_id from message_files where message_id in deleted_messages;
    ${hasTemporaryFileColumn ? "insert into candidate_files select id from files where passing;" : ""}
    ${hasTemporaryLeaseColumn ? 'insert into candidate_files select file_id from file_holds where "temporary"; delete from file_holds where "temporary";' : ""}
    insert or ignore into dead_ids select id from conversations where ${EXCLUDED_FROM_BACKUP_SQL};
    delete from messages where id in deleted_messages;
    delete from conversations where ${EXCLUDED_FROM_BACKUP_SQL};
    delete from files where id in candidate_files
      and id not in (select file_id from message_files) and id not in (select file_id from project_files);
    commit;
  `);
}
