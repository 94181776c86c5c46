import SQLite from "better-sqlite3";
import { listColumnNames, readDatabase } from "../db/database";
import { isAppError } from "../core/errors";

type Row = Record<string, unknown>;

/**
 * Copies ledger entries and reservations from `currentDb` to `restoredDb`. Copies only shared columns, because the
 * schema versions may differ.
 */
function copyLedgerRows(currentDb: SQLite.Database, restoredDb: SQLite.Database): void {
  const currentColumns = listColumnNames(currentDb, "generation_usage");
  const columns = listColumnNames(restoredDb, "generation_usage").filter(
    (name) => name !== "id" && currentColumns.includes(name),
  );
  const hasReservations = [currentDb, restoredDb].every((client) => listColumnNames(client, "reservations").length > 0);
  const findRow = restoredDb.prepare<[Row], { id: number; isReported: number }>(
    `select id, reported_cost_usd is not null isReported from generation_usage indexed by usage_by_generation
    where generation_id = :generation_id and created_at = :created_at and (refused = :refused or ended_at is null)`,
  );
  const deleteRow = restoredDb.prepare<[number]>("delete from generation_usage where id = ?");
  const insertRow = restoredDb.prepare<[Row]>(
    `insert into generation_usage (${columns.join()}) values (${columns.map((name) => `:${name}`).join()})`,
  );
  const selectRows = currentDb.prepare<[], Row>(
    hasReservations
      ? "select u.*, r.limit_usd, r.final from generation_usage u left join reservations r on r.usage_id = u.id order by u.id"
      : "select * from generation_usage order by id",
  );
  for (const row of selectRows.iterate()) {
    const existingRow = findRow.get(row);
    if (existingRow?.isReported) continue;
    if (existingRow) deleteRow.run(existingRow.id);
    const usageId = insertRow.run(row).lastInsertRowid;
    if (row.limit_usd != null)
      restoredDb.prepare("insert into reservations values (?, ?, ?)").run(usageId, row.limit_usd, row.final);
  }
}

/**
 * Copies to `restoredFile` the ledger entries and reported costs that exist only in `currentFile`, so that a restore
 * loses no usage. Returns false and changes nothing if `currentFile` is missing or unreadable.
 */
export function mergeCurrentLedger(restoredFile: string, currentFile: string): boolean {
  const restoredDb = new SQLite(restoredFile);
  try {
    restoredDb.pragma("foreign_keys = ON");
    readDatabase(currentFile, (currentDb) => restoredDb.transaction(copyLedgerRows)(currentDb, restoredDb));
    return true;
  } catch (error) {
    if (!isAppError(error)) throw error;
    return false;
  } finally {
    restoredDb.close();
  }
}
