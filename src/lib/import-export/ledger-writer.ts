import { and, eq, getTableColumns, sql } from "drizzle-orm";
import type { Database } from "../db/database";
import { prepareInsert } from "../db/prepare-insert";
import { generationUsage as usage, type LedgerEntry } from "../usage/tables";
import type { ExportedLedgerEntry } from "./export-format";
import { toLedgerRow } from "./import-mappers";

/** Merges imported ledger entries into the database's ledger. */
export class LedgerWriter {
  private readonly insertEntry;
  private readonly selectEntries;

  constructor(private readonly db: Database) {
    const { id: _, ...ledgerColumns } = getTableColumns(usage);
    this.insertEntry = prepareInsert<Omit<LedgerEntry, "id">>(db, usage, ledgerColumns);
    this.selectEntries = db
      .select()
      .from(usage)
      .where(
        and(eq(usage.generationId, sql.placeholder("generationId")), eq(usage.createdAt, sql.placeholder("createdAt"))),
      )
      .prepare();
  }

  /** Inserts `record`, or updates the existing row if only `record` has a reported cost. */
  mergeEntry(record: ExportedLedgerEntry): void {
    const row = toLedgerRow(record);
    const existingEntry = this.selectEntries
      .all({ generationId: row.generationId, createdAt: row.createdAt })
      .find((entry) => entry.notBilled === row.notBilled);
    if (!existingEntry) this.insertEntry(row);
    else if (existingEntry.reportedCostUsd === null && row.reportedCostUsd !== null)
      this.db.update(usage).set(row).where(eq(usage.id, existingEntry.id)).run();
  }
}
