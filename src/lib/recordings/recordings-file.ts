import { existsSync } from "node:fs";
import { join } from "node:path";
import SQLite from "better-sqlite3";

/** Recordings use a separate database file, so that recording never takes the main database's write lock. */
export const RECORDINGS_FILE = "recordings.db";
const FORMAT_VERSION = 1;
// The busy timeout is 60 s, because a save that times out drops the recorded turn, and waiting blocks only the worker
// thread.
const BUSY_TIMEOUT_MS = 60_000;
export const NEWER_FORMAT_MESSAGE = "The recordings were written by a newer release.";

const SCHEMA = `
  create table parts (id integer primary key, hash blob not null unique, packed blob not null);
  create table threads (
    id text primary key, source_id text not null, source_name text not null, client text not null, title text not null,
    starred integer not null default 0, last_number integer not null, last_at integer not null
  );
  create index threads_by_source on threads (source_id, last_at);
  create table turns (
    seq integer primary key autoincrement, id text not null unique, thread_id text not null, generation_id text not null,
    lane text not null, started_at integer not null, facts text not null, request blob, original blob, response blob
  );
  create index turns_by_thread on turns (thread_id, lane);
  create index turns_by_generation on turns (generation_id);
  create virtual table turn_words using fts5 (terms, content = '', contentless_delete = 1, detail = none);
  pragma user_version = ${FORMAT_VERSION};`;

export const hasRecordings = (directory: string) => existsSync(join(directory, RECORDINGS_FILE));

export function openRecordings(directory: string): SQLite.Database {
  const db = new SQLite(join(directory, RECORDINGS_FILE), { timeout: BUSY_TIMEOUT_MS });
  const version = db.pragma("user_version", { simple: true });
  if (version !== 0 && version !== FORMAT_VERSION) {
    db.close();
    throw new Error(NEWER_FORMAT_MESSAGE);
  }
  // Uses 512-byte pages, because most parts are about 1 kB and would leave a quarter of each larger page empty.
  if (version === 0) db.exec("pragma page_size = 512; pragma auto_vacuum = INCREMENTAL");
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = NORMAL");
  db.pragma("secure_delete = ON");
  // A negative `cache_size` is in kilobytes. Most recordings are written once and never read, so a larger cache would
  // not help.
  db.pragma("cache_size = -2000");
  if (version === 0) db.transaction(() => db.exec(SCHEMA))();
  return db;
}
