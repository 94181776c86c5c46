import { sql, type Column, type SQL } from "drizzle-orm";

/**
 * Builds `column IN values` with one JSON parameter. Drizzle's `inArray` binds a variable per value, and SQLite allows
 * at most 32,766.
 */
export const buildInCondition = (column: Column, values: readonly (string | number)[]): SQL =>
  sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
