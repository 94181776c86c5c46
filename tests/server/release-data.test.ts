import { createHash } from "node:crypto";
import { join } from "node:path";
import SQLite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "@/lib/db/database";
import { MODELS } from "../simulator/catalog";
import { Simulator } from "../simulator/simulator";
import { buildMessagesRequest } from "../support/agent-client";
import { ApiClient } from "../support/api-client";
import { extractFixture, FIXTURE_DIRECTORY, readFixtureJson, startReleaseServer } from "../support/release-fixture";
import { createUnstartedServer, createTestFixture } from "../support/test-fixture";

const releaseFixture = readFixtureJson("expected.json");
const pages = Object.values(releaseFixture.responses).filter(({ messages }) => messages);
const findPage = (title) => pages.find(({ conversation }) => conversation.title === title);

/** Checks the conversations, project, files, settings, costs and search index against the release's responses. */
async function expectCompleteHistory(client, ignoredKeys = []) {
  const omitIgnoredKeys = (value) =>
    JSON.parse(JSON.stringify(value, (key, fieldValue) => (ignoredKeys.includes(key) ? undefined : fieldValue)));
  await expect.poll(async () => (await client.fetchJson("/api/models")).models.length).toBeGreaterThan(0);
  for (const [path, response] of Object.entries(releaseFixture.responses))
    expect(await client.fetchJson(path), path).toMatchObject(omitIgnoredKeys(response));
  expect(await client.fetchJson("/api/usage?range=all")).toMatchObject({
    ...releaseFixture.usage,
    costUsd: expect.closeTo(releaseFixture.usage.costUsd, 9),
  });
  const workspace = await client.fetchJson("/api/workspace");
  expect(workspace.settings).toMatchObject(releaseFixture.settings);
  expect(workspace.marks).toContainEqual(expect.objectContaining({ modelId: MODELS.sage, favorite: true }));

  const files = pages.flatMap(({ messages }) => messages.flatMap((message) => message.files ?? []));
  expect(files).toHaveLength(5);
  for (const { id } of files) {
    const bytes = await (await client.fetch(`/api/files/${id}`)).bytes();
    expect(createHash("sha256").update(bytes).digest("hex")).toBe(id);
  }
  for (const query of ["narwhal", "marsupial"])
    expect((await client.fetchJson("/api/search", { body: { query } })).hits, query).not.toEqual([]);
}

async function expectRecordings(client) {
  for (const [path, body] of Object.entries(releaseFixture.recordedBodies))
    expect(await (await client.fetch(path)).text(), path).toBe(body);
}

async function expectConversationToContinue(client, upstream) {
  const { conversation, messages } = findPage("Files and branches");
  const answer = await client.sendAndWait("Go on", {
    conversationId: conversation.id,
    parentId: messages.at(-1).id,
    model: MODELS.sage,
  });
  expect(answer.lastEvent.generation).toMatchObject({ status: "completed", notes: [] });
  const { raw } = upstream.calls.findLast(({ auxiliaryTask }) => !auxiliaryTask);
  const expectedSubstrings = [
    "Answer briefly.",
    "Cite in APA.",
    "Answer in French.",
    "I teach in Québec.",
    "walruses",
    "narwhal",
  ];
  for (const substring of [
    ...expectedSubstrings,
    "Première version",
    "Québec;3,50",
    "data:image/jpeg",
    "data:application/pdf",
  ])
    expect(raw).toContain(substring);
}

test("migrating the release's database keeps every value of every row", async () => {
  const { server } = await createUnstartedServer();
  const [originalDirectory, migratedDirectory] = ["before", "after"].map((name) =>
    extractFixture("data.zip", join(server.homeDirectory, name)),
  );
  const originalDb = new SQLite(join(originalDirectory, "chat.db"));
  const migratedDb = openDatabase(migratedDirectory).$client;
  onTestFinished(() => [originalDb, migratedDb].forEach((db) => db.close()));
  const tableNames = originalDb
    .prepare(
      "select name from pragma_table_list where schema = 'main' and type = 'table' and name not glob '[_]*' and name not glob 'sqlite*'",
    )
    .pluck()
    .all();
  expect(tableNames).toEqual(expect.arrayContaining(["messages", "summaries", "passkeys", "carried_edits"]));
  for (const tableName of tableNames) {
    const readRows = (db) => db.prepare(`select * from "${tableName}" order by 1`).all();
    expect(readRows(migratedDb), tableName).toMatchObject(readRows(originalDb));
  }
  expect(migratedDb.pragma("foreign_key_check")).toEqual([]);
});

test("the release's data directory opens without data loss, and its session and agent token still work", async () => {
  const upstream = await new Simulator().start();
  const server = await startReleaseServer(upstream);
  onTestFinished(() => Promise.all([server.dispose(), upstream.stop()]));
  const client = Object.assign(new ApiClient(server), { cookie: releaseFixture.sessionCookie });
  await expectCompleteHistory(client);
  await expectRecordings(client);
  await expectConversationToContinue(client, upstream);
  const response = await fetch(`${server.url}/v1/messages`, {
    method: "POST",
    headers: { authorization: `Bearer ${releaseFixture.agentToken}` },
    body: JSON.stringify(buildMessagesRequest("Hello")),
  });
  expect([response.status, await response.text()]).toEqual([200, expect.stringContaining("message_stop")]);
});

test("the release's backup restores without data loss into an empty data directory", async () => {
  const { server, upstream } = await createUnstartedServer();
  const backupDirectory = extractFixture("backup.zip", join(server.homeDirectory, "backup"));
  expect(await server.runCli(["restore", backupDirectory])).toMatchObject({ status: 0 });
  const client = await ApiClient.signIn(await server.start());
  await expectCompleteHistory(client);
  await expectRecordings(client);
  await expectConversationToContinue(client, upstream);
});

test("the release's archive imports without data loss", async () => {
  const { server, upstream, client } = await createTestFixture();
  expect(await server.runCli(["import", join(FIXTURE_DIRECTORY, "archive.zip")])).toMatchObject({ status: 0 });
  await expect.poll(async () => (await client.fetchJson("/api/workspace")).settings.instructions).not.toBe("");
  // An archive does not contain the UI state fields `revision` and `unread`.
  await expectCompleteHistory(client, ["revision", "unread"]);
  await expectConversationToContinue(client, upstream);
});
