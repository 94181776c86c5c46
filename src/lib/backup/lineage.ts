import { existsSync } from "node:fs";
import { join } from "node:path";
import { DATABASE_FILE, readDatabase } from "../db/database";
import { isAppError } from "../core/errors";

// Deleting a conversation, or a branch, leaves its root id in `dead_ids`, and ledger rows are never deleted. A row
// that is missing without a tombstone was therefore lost: the database was replaced, or restored to an earlier state.
const LOST_ROW_QUERIES = [
  `select 1 from (select generation_id from main.generation_usage order by id limit 1) oldest
   where not exists (select 1 from newer.generation_usage where generation_id = oldest.generation_id)`,
  `select 1 from main.messages
   where id not in (select id from newer.messages) and id not in (select id from newer.dead_ids)
     and (parent_id is null or parent_id in (select id from newer.messages))
     and conversation_id in (select id from main.conversations where deleted_at is null)
     and conversation_id not in (select id from newer.dead_ids)`,
];

/**
 * Returns whether the backup at `newerPath` contains every message of the backup at `olderPath`, or a tombstone for it.
 * Compares rows, so it works on backups of every release. Returns false if either database cannot be read.
 */
export function isSupersededBy(olderPath: string, newerPath: string): boolean {
  const olderFile = join(olderPath, DATABASE_FILE);
  if (!existsSync(olderFile)) return true;
  try {
    return readDatabase(olderFile, (client) => {
      client.prepare("attach ? as newer").run(join(newerPath, DATABASE_FILE));
      return LOST_ROW_QUERIES.every((query) => client.prepare(query).get() === undefined);
    });
  } catch (error) {
    if (isAppError(error)) return false;
    throw error;
  }
}
