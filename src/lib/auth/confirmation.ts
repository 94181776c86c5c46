import { sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";

/**
 * Prefix on the lookup key of a restored passkey or agent token, which prevents lookups from matching until the owner
 * confirms it. A prefix is used instead of a column because a restore does not migrate, so it must work with the schema
 * of every release.
 */
export const UNCONFIRMED_PREFIX = "unconfirmed:";

export const isConfirmedKey = (lookupKey: string) => !lookupKey.startsWith(UNCONFIRMED_PREFIX);

/** Returns an SQL expression for `keyColumn` without `UNCONFIRMED_PREFIX`. */
export const selectConfirmedKey = (keyColumn: SQLiteColumn) => sql`replace(${keyColumn}, ${UNCONFIRMED_PREFIX}, '')`;
