// FTS5 deletes a row by adding a tombstone. The row's terms and their positions stay on disk until its segment is
// merged.
import { setTimeout as sleep } from "node:timers/promises";
import type SQLite from "better-sqlite3";
import { runWithoutBusyTimeout } from "../db/database";
import { getErrorCode } from "../core/errors";
import { rewriteIndex } from "./rewrite-index";

const SEARCH_INDEX_NAMES = ["message_search", "title_search"];
// FTS5 stores tombstones in the rows of its data table from this rowid on.
const FIRST_TOMBSTONE_ROWID = "1 << 53";
// Merging 64 pages per step, with 40 ms between steps, neither delays live streams nor grows the WAL faster than it is
// checkpointed.
const PAGES_PER_STEP = 64;
const STEP_DELAY_MS = 40;
// An index is merged up to 3 times, because a merge misses rows deleted after its start, and an insert can end a merge
// early.
const MAX_MERGES_PER_INDEX = 3;

/** Yields each index name repeatedly while that index has tombstones, at most `MAX_MERGES_PER_INDEX` times. */
function* iterateIndexesWithTombstones(client: SQLite.Database): Generator<string> {
  const hasTombstones = (indexName: string) =>
    client.open && client.prepare(`select 1 from ${indexName}_data where id >= ${FIRST_TOMBSTONE_ROWID}`).get();
  for (const indexName of SEARCH_INDEX_NAMES)
    for (let mergeCount = 0; mergeCount < MAX_MERGES_PER_INDEX && hasTombstones(indexName); mergeCount++)
      yield indexName;
}

/** Removes the terms of deleted rows synchronously. `databaseCopy` must have no other users. */
export function compactSearchIndex(databaseCopy: SQLite.Database): void {
  for (const indexName of iterateIndexesWithTombstones(databaseCopy)) rewriteIndex(databaseCopy, indexName);
}

function runMergeStep(client: SQLite.Database, merge: () => unknown): "merged" | "finished" | "busy" {
  const totalChangesQuery = client.prepare<[], number>("select total_changes()").pluck();
  const previousChangeCount = totalChangesQuery.get() ?? 0;
  try {
    runWithoutBusyTimeout(client, merge);
  } catch (error) {
    if (getErrorCode(error)?.startsWith("SQLITE_BUSY")) return "busy";
    throw error;
  }
  return (totalChangesQuery.get() ?? 0) - previousChangeCount < 2 ? "finished" : "merged";
}

/**
 * Removes the terms of deleted rows from the live database in small steps, which takes over 30 seconds for a million
 * messages. Returns false if there were no tombstones.
 */
export async function compactSearchIndexIncrementally(client: SQLite.Database): Promise<boolean> {
  let hasMerged = false;
  for (const indexName of iterateIndexesWithTombstones(client)) {
    hasMerged = true;
    const startMerge = () => rewriteIndex(client, indexName, PAGES_PER_STEP);
    const continueMerge = () =>
      client.exec(`insert into ${indexName} (${indexName}, rank) values ('merge', ${PAGES_PER_STEP})`);
    for (let merge: () => unknown = startMerge; client.open; await sleep(STEP_DELAY_MS)) {
      const stepResult = runMergeStep(client, merge);
      if (stepResult === "finished") break;
      if (stepResult === "merged") merge = continueMerge;
    }
  }
  return hasMerged;
}
