import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import SQLite from "better-sqlite3";
import { generateSQLiteDrizzleJson, generateSQLiteMigration } from "drizzle-kit/api";
import { expect, onTestFinished, test } from "vitest";
import { DATABASE_FILE } from "@/lib/db/database";
import { applyMigrations } from "@/lib/db/migration";
import { ROOT_DIRECTORY } from "../support/app-server";

const tableModules = Object.values(import.meta.glob("../../src/lib/*/tables.ts", { eager: true }));
const schema = Object.assign({}, ...tableModules);

/** Returns the columns, foreign keys and indexes of each table, except those of SQLite, FTS5 and the migrator. */
function describeTables(client) {
  const queryRows = (query, ...values) => client.prepare(query).all(...values);
  const tables = queryRows(
    "select name from pragma_table_list where type = 'table' and name not glob '[_]*' and name not glob 'sqlite*'",
  );
  const describeTable = (name) => ({
    columns: queryRows(`select name, type, "notnull", dflt_value, pk from pragma_table_info(?) order by name`, name),
    foreignKeys: queryRows(`select "from", "table", "to", on_delete from pragma_foreign_key_list(?) order by 1`, name),
    indexes: queryRows(
      `select list.name, "unique", partial, group_concat(info.name order by seqno) columns
       from pragma_index_list(?) list, pragma_index_info(list.name) info group by 1 order by 1`,
      name,
    ),
  });
  return Object.fromEntries(tables.map(({ name }) => [name, describeTable(name)]));
}

test("the Drizzle tables equal the tables of a migrated database", async () => {
  const dataDir = mkdtempSync(join(tmpdir(), "spchat-"));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  applyMigrations(dataDir, join(ROOT_DIRECTORY, "drizzle"));
  const [migratedDb, generatedDb] = [new SQLite(join(dataDir, DATABASE_FILE)), new SQLite(":memory:")];
  onTestFinished(() => [migratedDb, generatedDb].forEach((client) => client.close()));
  const statements = await generateSQLiteMigration(
    await generateSQLiteDrizzleJson({}),
    await generateSQLiteDrizzleJson(schema),
  );
  for (const statement of statements) generatedDb.exec(statement);

  expect(Object.keys(describeTables(generatedDb))).toContain("messages");
  expect(describeTables(generatedDb)).toEqual(describeTables(migratedDb));
});

test("every column has an explicit name, so that renaming its property cannot rename it", () => {
  const columns = Object.values(schema).flatMap((table) => Object.values(table).filter((field) => field?.columnType));
  expect(columns).not.toEqual([]);
  expect(columns.filter(({ keyAsName }) => keyAsName).map(({ name }) => name)).toEqual([]);
});
