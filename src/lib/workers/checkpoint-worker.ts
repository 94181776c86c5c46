// Entry point of a worker thread that runs one WAL checkpoint and exits. Started by `createCheckpointer`.
import { workerData } from "node:worker_threads";
import SQLite from "better-sqlite3";

const client = new SQLite(String(workerData), { fileMustExist: true });
try {
  client.pragma("fullfsync = ON");
  const { busy, log, checkpointed } = Object(client.prepare("pragma wal_checkpoint(PASSIVE)").get());
  // Exit code 1 means that the checkpoint is incomplete because a reader, such as a backup, blocked part of it.
  if (busy || checkpointed < log) process.exitCode = 1;
} finally {
  client.close();
}
