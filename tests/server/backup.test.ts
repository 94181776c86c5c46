import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import SQLite from "better-sqlite3";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";
import { expect, test } from "vitest";
import { ROOT_DIRECTORY } from "../support/app-server";
import { readHistorySnapshot } from "../support/sample-exports";
import { ApiClient } from "../support/api-client";
import { seedConversation } from "../support/seed";
import { createUnstartedServer, createTestFixture } from "../support/test-fixture";

test("a backup taken during streaming is restored completely into an empty data directory", async () => {
  const [{ server, client, upstream }, targetFixture] = await Promise.all([
    createTestFixture(),
    createUnstartedServer(),
  ]);
  seedConversation(server, "Long", Array(2000).fill("Some words. ".repeat(200)));
  const file = await client.uploadFile("notes.txt", "Walrus");
  await client.sendAndWait("With a file", { files: [file] });
  const originalHistory = readHistorySnapshot(server);
  const text = Array.from({ length: 9000 }, (_, index) => `w${index}`).join(" ");
  void upstream.enqueueResponse({ text, deltasPerSecond: 100 });
  const answer = await (await client.send("Streaming")).waitForText("w200");

  const path = await server.backUp();
  expect((await client.fetchMessage(answer)).generation.status).toBe("streaming");
  expect((await targetFixture.server.runCli(["restore", path])).status).toBe(0);
  const restoredClient = await ApiClient.signIn(await targetFixture.server.start());
  // Expects UNAUTHENTICATED instead of SESSION_ENDED, which would make the client delete drafts written while the
  // server was down.
  const staleSessionResponse = await fetch(`${targetFixture.server.url}/api/conversations`, {
    headers: { cookie: client.cookie },
  });
  expect(await staleSessionResponse.json()).toMatchObject({ error: { code: "UNAUTHENTICATED" } });
  const partialAnswer = await restoredClient.fetchMessage(answer);
  expect([
    partialAnswer.generation.status,
    partialAnswer.text.length > 100,
    text.startsWith(partialAnswer.text),
  ]).toEqual(["failed", true, true]);
  const restoredHistory = readHistorySnapshot(targetFixture.server);
  expect(restoredHistory.messages.filter(({ conversation_id: id }) => id !== answer.request.conversationId)).toEqual(
    originalHistory.messages,
  );
  expect(await (await restoredClient.fetch(`/api/files/${file.id}`)).text()).toBe("Walrus");
  expect((await restoredClient.fetchJson("/api/search", { body: { query: "with a file" } })).hits).not.toEqual([]);
});

test("a restore rejects a running server and an invalid backup, preserves the replaced data, and does not reactivate a revoked session", async () => {
  const { server, client } = await createTestFixture();
  const revokedClient = await ApiClient.signIn(server);
  await client.sendAndWait("Before");
  const path = await server.backUp();
  const laterAnswer = await client.sendAndWait("After");
  const newerClient = await ApiClient.signIn(server);
  const threadPath = `/api/xray/threads/${laterAnswer.request.conversationId}`;
  await expect
    .poll(async () => (await client.fetch(threadPath, { method: "PATCH", body: { starred: true } })).ok)
    .toBe(true);
  await expect.poll(() => client.fetchJson(threadPath)).toMatchObject({ thread: { starred: true } });
  await revokedClient.fetchJson("/api/session", { method: "DELETE" });
  expect(await server.runCli(["restore", path])).toMatchObject({
    status: 1,
    output: expect.stringContaining("A server is running"),
  });
  await server.stop();

  const corruptBackupPath = join(server.homeDirectory, "damaged");
  cpSync(path, corruptBackupPath, { recursive: true });
  writeSync(openSync(join(corruptBackupPath, "chat.db"), "r+"), Buffer.alloc(12_000, 7), 0, 12_000, 40_000);
  for (const invalidPath of [corruptBackupPath, server.homeDirectory, "nowhere", join(path, "backup.json")])
    expect(await server.runCli(["restore", invalidPath])).toMatchObject({
      status: 1,
      output: expect.stringMatching(/^.*(damaged|nothing at).*\n$/),
    });
  expect(server.runSql("select 1 from conversations")).toHaveLength(2);

  const replacedDataDirectory = /kept in (.*)/.exec((await server.runCli(["restore", path])).stdout)[1];
  await server.start();
  expect((await client.fetchJson("/api/conversations")).conversations).toMatchObject([{ title: "Before" }]);
  expect(await revokedClient.fetchError("/api/conversations")).toMatchObject({ status: 401, code: "SESSION_ENDED" });
  expect((await newerClient.fetch("/api/conversations")).status).toBe(200);
  await server.stop("SIGTERM");
  await server.runCli(["restore", replacedDataDirectory]);
  expect(server.runSql("select 1 from conversations")).toHaveLength(2);
  await server.start();
  expect((await client.fetchJson(threadPath)).turns).toHaveLength(1);
});

test("uploads are hard-linked between backups and verified on each backup, and expired backups are deleted", async () => {
  const { server, client } = await createTestFixture();
  const files = [await client.uploadFile("a.txt", "First"), await client.uploadFile("b.txt", "Second")];
  await client.sendAndWait("Files", { files });
  const [getFirstUploadPath, getSecondUploadPath] = files.map(
    ({ id }) =>
      (directory) =>
        join(directory, "uploads", id),
  );
  const firstBackupPath = await server.backUp();
  appendFileSync(getFirstUploadPath(firstBackupPath), "rot");
  rmSync(getSecondUploadPath(server.dataDir));
  const secondBackupPath = await server.backUp();
  expect([
    readFileSync(getFirstUploadPath(secondBackupPath), "utf8"),
    statSync(getSecondUploadPath(secondBackupPath)).ino,
  ]).toEqual(["First", statSync(getSecondUploadPath(firstBackupPath)).ino]);

  mkdirSync(join(server.homeDirectory, "backups/the owner's own"));
  await server.backUp();
  await client.fetchJson("/api/backups", { method: "POST" });
  expect(
    [firstBackupPath, secondBackupPath, join(server.homeDirectory, "backups/the owner's own")].map(existsSync),
  ).toEqual([false, true, true]);
});

test("the last backup is reported, and is overdue after 48 hours", async () => {
  const { server, client } = await createTestFixture();
  expect(await client.fetchJson("/api/backups")).toEqual({ last: null, overdue: false });
  const metadataPath = join(await server.backUp(), "backup.json");
  expect(await client.fetchJson("/api/backups")).toMatchObject({ last: { bytes: expect.any(Number) }, overdue: false });
  writeFileSync(
    metadataPath,
    JSON.stringify({ ...JSON.parse(readFileSync(metadataPath, "utf8")), takenAt: Date.now() - 48 * 3_600_000 }),
  );
  expect((await client.fetchJson("/api/backups")).overdue).toBe(true);
});

// A `migrationCount` of 6 is the database schema of the first release.
test.for([2, 6])(
  "a database with %i migrations is backed up, then migrated with its data; it is not migrated if the backup fails",
  async (migrationCount) => {
    const { server } = await createUnstartedServer();
    const migrationsDirectory = join(server.homeDirectory, "drizzle");
    cpSync(join(ROOT_DIRECTORY, "drizzle"), migrationsDirectory, { recursive: true });
    const journalFile = join(migrationsDirectory, "meta/_journal.json");
    const journal = JSON.parse(readFileSync(journalFile, "utf8"));
    writeFileSync(journalFile, JSON.stringify({ ...journal, entries: journal.entries.slice(0, migrationCount) }));
    mkdirSync(server.dataDir);
    const sqlite = new SQLite(join(server.dataDir, "chat.db"));
    migrate(drizzle({ client: sqlite }), { migrationsFolder: migrationsDirectory });
    sqlite.exec("insert into message_search (rowid, terms) values (7, 'pangolin')");
    sqlite.exec("insert into conversations (id, title, created_at, updated_at) values ('old', 'Old', 1, 1)").close();
    const countAppliedMigrations = () => server.runSql("select 1 from __drizzle_migrations").length;

    expect(await server.runCli(["serve"], { env: { BACKUP_DIR: "/dev/null/backups" } })).toMatchObject({
      status: 1,
      output: expect.stringContaining("No backup was made"),
    });
    expect(countAppliedMigrations()).toBe(migrationCount);
    await server.start();
    expect([countAppliedMigrations(), server.runSql("select title from conversations")]).toEqual([
      journal.entries.length,
      [{ title: "Old" }],
    ]);
    expect(server.runSql("select rowid from message_search('pan*')")).toEqual([{ rowid: 7 }]);
    await server.stop();
    await server.runCli([
      "restore",
      join(server.homeDirectory, "backups", readdirSync(join(server.homeDirectory, "backups"))[0]),
    ]);
    expect([countAppliedMigrations(), server.runSql("select title from conversations")]).toEqual([
      migrationCount,
      [{ title: "Old" }],
    ]);
  },
);

test("a log is rotated in place, so that an open file descriptor keeps appending to it", async () => {
  const { server } = await createTestFixture();
  const logDirectory = mkdtempSync(join(server.homeDirectory, "logs"));
  const logDescriptor = openSync(join(logDirectory, "app.log"), "a");
  for (const day of [1, 2, 3, 4, 5]) writeFileSync(join(logDirectory, `app.log.2020-01-0${day}.gz`), "");
  writeSync(logDescriptor, "old line\n".repeat(700_000));
  await server.backUp("--rotate-logs", logDirectory);
  writeSync(logDescriptor, "new line\n");
  const fileNames = readdirSync(logDirectory).sort();
  expect([fileNames.length, fileNames[1], readFileSync(join(logDirectory, "app.log"), "utf8")]).toEqual([
    6,
    "app.log.2020-01-02.gz",
    "new line\n",
  ]);
  expect(gunzipSync(readFileSync(join(logDirectory, fileNames[5]))).length).toBe(6_300_000);
});
