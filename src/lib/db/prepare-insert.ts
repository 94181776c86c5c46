import { sql, type Column } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Database } from "./database";

/**
 * Prepares a reusable insert into `table`, because building a query takes longer than running it. The returned function
 * binds every key of `columns` and returns the new rowid.
 */
export function prepareInsert<Row extends object>(
  db: Database,
  table: SQLiteTable,
  columns: Record<keyof Row, Column>,
): (row: Row) => number {
  const entries = Object.entries<Column>(columns);
  // Values are encoded by this function, because Drizzle would store null in a JSON column as the text "null".
  const query = db
    .insert(table)
    .values(Object.fromEntries(entries.map(([name]) => [name, sql`${sql.placeholder(name)}`])))
    .prepare();
  return (row) => {
    const values: Record<string, unknown> = {};
    for (const [name, column] of entries) {
      const value: unknown = Reflect.get(row, name) ?? null;
      values[name] = value === null ? null : column.mapToDriverValue(value);
    }
    return Number(query.run(values).lastInsertRowid);
  };
}
