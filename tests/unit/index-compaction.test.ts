import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import SQLite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { compactSearchIndex, compactSearchIndexIncrementally } from "@/lib/search/index-compaction";
import { ROOT_DIRECTORY } from "../support/app-server";
import { findFilesContaining } from "../support/file-search";

// FTS5 prefix-compresses terms, so only the suffix of `SECRET_TERM` is certain to be on disk.
const [SECRET_TERM, SECRET_SUFFIX] = ["aapangolinsecret", "angolinsecret"];
const [ROW_COUNT, SECRET_ROW] = [2100, 77];

/** Creates an index with one segment, large enough that a merge takes several steps. */
function createPopulatedIndex({ wordsPerRow: termsPerRow = 100 } = {}) {
  const directory = mkdtempSync(join(tmpdir(), "spchat-"));
  const client = new SQLite(join(directory, "index.db"));
  onTestFinished(() => {
    client.close();
    rmSync(directory, { recursive: true });
  });
  client.pragma("secure_delete = ON");
  for (const migration of ["0000_tables", "0001_search"])
    client.exec(readFileSync(join(ROOT_DIRECTORY, `drizzle/${migration}.sql`), "utf8"));
  const insertRow = (row, terms) =>
    client.prepare("insert into message_search (rowid, terms) values (?, ?)").run(row, terms);
  client.transaction(() => {
    for (let row = 1; row <= ROW_COUNT; row++)
      insertRow(
        row,
        row === SECRET_ROW
          ? SECRET_TERM
          : Array.from({ length: termsPerRow }, (_, index) => `w${row}x${index}`).join(" "),
      );
  })();
  client.exec("insert into message_search (message_search) values ('optimize')");
  const deleteRow = (row) => client.exec(`delete from message_search where rowid = ${row}`);
  const isStored = () => findFilesContaining(SECRET_SUFFIX, directory).length > 0;
  expect(isStored()).toBe(true);
  return { client, insertRow, deleteRow, isStored };
}

test("compacting a copy taken during a merge removes a term deleted after that merge started", () => {
  const { client, deleteRow, isStored } = createPopulatedIndex();
  deleteRow(5);
  client.exec("insert into message_search (message_search, rank) values ('merge', -64)");
  deleteRow(SECRET_ROW);
  compactSearchIndex(client);
  expect(isStored()).toBe(false);
});

test("incremental compaction completes despite concurrent inserts and deletes", async () => {
  const { client, insertRow, deleteRow, isStored } = createPopulatedIndex();
  deleteRow(5);
  const compactionPromise = compactSearchIndexIncrementally(client);
  deleteRow(SECRET_ROW);
  insertRow(ROW_COUNT + 1, "prompt");
  insertRow(ROW_COUNT + 2, "answer");
  await compactionPromise;
  expect(isStored()).toBe(false);
  expect(client.prepare("select rowid from message_search('answer OR w5x1 OR w6x1')").pluck().all()).toEqual([
    6,
    ROW_COUNT + 2,
  ]);
});

test("incremental compaction retries after another writer releases the lock", async () => {
  const { client, deleteRow, isStored } = createPopulatedIndex();
  deleteRow(SECRET_ROW);
  const otherConnection = new SQLite(client.name).exec("begin immediate");
  const compaction = compactSearchIndexIncrementally(client);
  otherConnection.close();
  await compaction;
  expect(isStored()).toBe(false);
});

test.each([compactSearchIndex, compactSearchIndexIncrementally])(
  "the index stays below the FTS5 limit of 2,000 levels when rows are only deleted (%#)",
  async (compactIndex) => {
    const { client, deleteRow } = createPopulatedIndex({ wordsPerRow: 1 });
    client.transaction(() => {
      for (let row = 1; row <= 1997; row++) {
        deleteRow(row);
        client.exec("insert into message_search (message_search) values ('optimize')");
      }
    })();
    for (let row = 1998; row <= 2004; row++) {
      deleteRow(row);
      await compactIndex(client);
    }
    const matchQuery = client.prepare("select rowid from message_search('spare OR w2004x0 OR w2005x0')");
    expect(matchQuery.pluck().all()).toEqual([2005]);
  },
);
