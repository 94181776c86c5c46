import { rmSync } from "node:fs";
import { join } from "node:path";
import SQLite from "better-sqlite3";
import { RAW_PARTS } from "@/protocol/xray";
import { findIntegrityError } from "../db/database";
import { toAppError } from "../core/errors";
import { splitIntoParts, PartStore } from "./part-store";
import { pruneTurns } from "./pruning";
import { hasRecordings, openRecordings, RECORDINGS_FILE } from "./recordings-file";

type Row = Record<string, unknown>;

function writeStarredCopy(dataDir: string, backupDirectory: string): void {
  if (!hasRecordings(dataDir)) return;
  const sourceDb = new SQLite(join(dataDir, RECORDINGS_FILE), { readonly: true });
  try {
    if (!sourceDb.prepare("select 1 from threads where starred").get()) return;
    sourceDb.prepare("vacuum into ?").run(join(backupDirectory, RECORDINGS_FILE));
  } finally {
    sourceDb.close();
  }
  const backupDb = openRecordings(backupDirectory);
  try {
    pruneTurns(backupDb, { startedBefore: Infinity, maxBytes: Infinity });
    backupDb.pragma("journal_mode = DELETE");
  } finally {
    backupDb.close();
  }
}

/**
 * Copies only the starred threads, since the others expire within days and would multiply the size of each backup.
 * Returns false, and writes nothing, if the recordings cannot be copied: that must not block a backup or a restore.
 */
export function copyStarredRecordings(sourceDirectory: string, targetDirectory: string): boolean {
  try {
    writeStarredCopy(sourceDirectory, targetDirectory);
    if (!hasRecordings(targetDirectory) || !findIntegrityError(join(targetDirectory, RECORDINGS_FILE), "quick_check"))
      return true;
  } catch {
    // The error is ignored: the caller reports `RECORDINGS_FILE` as missing, and `spchat doctor` reports the cause.
  }
  rmSync(join(targetDirectory, RECORDINGS_FILE), { force: true });
  return false;
}

function insertRow(targetDb: SQLite.Database, table: string, row: Row, conflictClause = ""): void {
  const columns = Object.keys(row);
  const values = columns.map((column) => `:${column}`);
  targetDb.prepare(`insert into ${table} (${columns.join()}) values (${values.join()}) ${conflictClause}`).run(row);
}

/**
 * Returns the search terms of each turn by `seq`. The index is contentless, so the terms are read through `fts5vocab`.
 */
function readSearchTerms(sourceDb: SQLite.Database): Map<number, string> {
  sourceDb.exec("create virtual table temp.vocabulary using fts5vocab(main, turn_words, instance)");
  const query = "select doc, group_concat(term, ' ') from vocabulary group by doc";
  return new Map(sourceDb.prepare<[], [number, string]>(query).raw().all());
}

function copyMissingTurns(sourceDb: SQLite.Database, targetDb: SQLite.Database): void {
  const [sourceParts, targetParts] = [new PartStore(sourceDb), new PartStore(targetDb)];
  const termsBySeq = readSearchTerms(sourceDb);
  const findTurnStatement = targetDb.prepare<[string]>("select 1 from turns where id = ?");
  // A turn retains its `seq`, and thus its order, unless `targetDb` is an unrelated file, whose turns are all more
  // recent.
  const isSameFile = sourceDb
    .prepare<[], { id: string; seq: number }>("select id, seq from turns")
    .all()
    .some(({ id, seq }) => targetDb.prepare("select 1 from turns where id = ? and seq = ?").get(id, seq));
  const selectSeqStatement = targetDb
    .prepare<[object], number>(
      `select iif(:isSameFile and not exists (select 1 from turns where seq = :seq), :seq,
         min(0, coalesce((select min(seq) from turns), 0)) - 1)`,
    )
    .pluck();

  for (const turn of sourceDb
    .prepare<[], Row & { id: string; seq: number }>("select * from turns order by seq desc")
    .all()) {
    if (findTurnStatement.get(turn.id)) continue;
    const row: Row = { ...turn, seq: selectSeqStatement.get({ isSameFile: Number(isSameFile), seq: turn.seq }) };
    for (const name of RAW_PARTS) {
      const partList = turn[name];
      if (!Buffer.isBuffer(partList)) continue;
      const bytes = sourceParts.concatenateParts(partList);
      row[name] = targetParts.storeParts(name === "response" ? [bytes] : splitIntoParts(bytes));
    }
    insertRow(targetDb, "turns", row);
    insertRow(targetDb, "turn_words", { rowid: row.seq, terms: termsBySeq.get(turn.seq) ?? "" });
  }
}

/**
 * Merges the threads that `copyStarredRecordings` wrote to `sourceDirectory` into the recordings in `dataDir`, without
 * deleting any. Idempotent. Returns false if either directory has no recordings, or those in `dataDir` are unusable.
 */
export function mergeStarredRecordings(sourceDirectory: string, dataDir: string): boolean {
  if (!hasRecordings(sourceDirectory) || !hasRecordings(dataDir)) return false;
  using resources = new DisposableStack();
  const openDatabase = (directory: string) => resources.adopt(openRecordings(directory), (client) => client.close());
  try {
    const [sourceDb, targetDb] = [openDatabase(sourceDirectory), openDatabase(dataDir)];
    if (targetDb.pragma("quick_check(1)", { simple: true }) !== "ok") return false;
    targetDb.transaction(() => {
      for (const thread of sourceDb.prepare<[], Row>("select * from threads").all())
        insertRow(
          targetDb,
          "threads",
          thread,
          "on conflict do update set starred = 1, last_number = max(last_number, :last_number)",
        );
      copyMissingTurns(sourceDb, targetDb);
    })();
    return true;
  } catch (error) {
    // A STORAGE_ERROR such as a full disk is retryable. Any other error would recur and prevent the restore from
    // completing.
    if (toAppError(error).details.code === "STORAGE_ERROR") throw error;
    return false;
  }
}
