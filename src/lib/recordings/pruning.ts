import type SQLite from "better-sqlite3";
import { RAW_PARTS } from "@/protocol/xray";
import { rewriteIndex } from "../search/rewrite-index";
import { PartStore } from "./part-store";

const UNSTARRED_CONDITION = "thread_id not in (select id from threads where starred)";

export function getUsedBytes(db: SQLite.Database): number {
  const readPragma = (name: string) => Number(db.pragma(name, { simple: true }));
  return (readPragma("page_count") - readPragma("freelist_count")) * readPragma("page_size");
}

/** Deletes the parts that no turn refers to, and the terms of deleted rows of the search index. */
export function purgeUnusedData(db: SQLite.Database): void {
  rewriteIndex(db, "turn_words");
  const partListQueries = RAW_PARTS.map((part) => `select ${part} from turns where ${part} is not null`);
  new PartStore(db).deleteUnreferencedParts(
    db.prepare<[], Buffer>(partListQueries.join(" union all ")).pluck().iterate(),
  );
}

/** Drops free pages and the write-ahead log, which may still hold deleted text. Call outside a transaction. */
export function truncateFile(db: SQLite.Database): void {
  db.exec("pragma incremental_vacuum; pragma wal_checkpoint(TRUNCATE)");
}

/**
 * Deletes the turns that match the SQL `condition`, with their unreferenced parts, index terms and threads, then
 * truncates the file. Returns the number of deleted turns.
 */
export function deleteTurns(db: SQLite.Database, condition: string, ...values: unknown[]): number {
  const deletedCount = db.transaction(() => {
    const sequenceNumbers = db
      .prepare(`delete from turns where ${condition} returning seq`)
      .pluck()
      .all(...values);
    if (sequenceNumbers.length === 0) return 0;
    db.prepare("delete from turn_words where rowid in (select value from json_each(?))").run(
      JSON.stringify(sequenceNumbers),
    );
    db.exec("delete from threads where id not in (select thread_id from turns)");
    purgeUnusedData(db);
    return sequenceNumbers.length;
  })();
  if (deletedCount > 0) truncateFile(db);
  return deletedCount;
}

/**
 * Deletes the turns older than `startedBefore`, then the oldest turns until the file fits `maxBytes`. Starred threads
 * are never deleted.
 */
export function pruneTurns(
  db: SQLite.Database,
  { startedBefore, maxBytes }: { startedBefore: number; maxBytes: number },
): void {
  deleteTurns(db, `${UNSTARRED_CONDITION} and started_at < ?`, startedBefore);
  const oldestDecileQuery = `select seq from turns where ${UNSTARRED_CONDITION} order by seq limit (select 1 + count(*) / 10 from turns)`;
  while (getUsedBytes(db) > maxBytes && deleteTurns(db, `seq in (${oldestDecileQuery})`) > 0);
}
