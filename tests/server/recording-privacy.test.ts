import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";
import SQLite from "better-sqlite3";
import { expect, test } from "vitest";
import { openRecordingStore } from "@/lib/recordings/recording-store";
import { MODELS } from "../simulator/catalog";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { findFilesContaining } from "../support/file-search";
import { createGithubToken } from "../support/test-credentials";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

function queryRecordings(directory, sql) {
  using resources = new DisposableStack();
  const db = resources.adopt(new SQLite(join(directory, "recordings.db")), (connection) => connection.close());
  const statement = db.prepare(sql);
  return statement.reader ? statement.pluck().all() : statement.run();
}

/**
 * Asserts that `token` is absent from the decompressed parts and from the raw files in `directory`, which contain
 * titles, labels and lowercased search terms.
 */
function expectTokenAbsent(token, directory) {
  const parts = queryRecordings(directory, "select packed from parts").map((compressedPart) =>
    inflateRawSync(compressedPart),
  );
  const fragment = token.slice(6, 20);
  expect(parts.filter((part) => part.includes(fragment)).length).toBe(0);
  expect([fragment, fragment.toLowerCase()].flatMap((text) => findFilesContaining(text, directory))).toEqual([]);
}

test("a credential is forwarded unchanged, masked in all stored data, and listed in maskedCredentials", async () => {
  const { client, upstream, server } = fixture;
  const agent = await createAgentClient(client);
  const token = createGithubToken();
  void upstream.enqueueResponse({ text: `Using ${token} now`, charactersPerDelta: 5 });
  await agent.sendTurn(buildMessagesRequest(`Use ${token} quickly`));
  expect(upstream.calls.at(-1).prompt).toBe(`Use ${token} quickly`);

  const { thread, turns } = await agent.waitForRecordedTurns(1);
  expect([thread.title, turns[0].label]).toEqual(["Use [redacted] quickly", "Using [redacted] now"]);
  expect(turns[0].maskedCredentials).toEqual({ request: ["github"], response: ["github"] });
  expect(await (await client.fetch(`/api/xray/threads/${thread.id}/export`)).text()).not.toContain(token.slice(6));
  await client.fetchJson(`/api/xray/turns/${turns[0].id}/replay`, {
    body: { id: randomUUID(), model: MODELS.horizon },
  });
  expect(upstream.calls.at(-1).prompt).toBe("Use [redacted] quickly");
  await client.fetchJson(`/api/xray/threads/${thread.id}`, { method: "PATCH", body: { starred: true } });
  for (const directory of [server.dataDir, await server.backUp()]) expectTokenAbsent(token, directory);
});

test("turns that were stored unmasked are masked in a backup, and before X-ray shows them", async () => {
  const { client, server } = fixture;
  const token = createGithubToken();
  const threadId = randomUUID();
  await server.stop("SIGTERM");
  const recordingStore = openRecordingStore(server.dataDir, "");
  const requests = [`Use ${token} walrus`, "Nothing secret"].map((text) => JSON.stringify(buildMessagesRequest(text)));
  for (const request of requests) {
    const id = randomUUID();
    const state = { id, threadId, generationId: id, lane: "main", wire: "messages", status: "done", error: null };
    const response = JSON.stringify({
      type: "message",
      content: [{ type: "text", text: JSON.parse(request).messages[0].content }],
    });
    recordingStore.save(
      { sourceId: "old", sourceName: "old", client: "", isSure: true },
      { ...state, startedAt: Date.now(), durationMs: 1 },
      { request: Buffer.from(request), response: Buffer.from(response) },
    );
  }
  recordingStore.setStarred(threadId, true);
  recordingStore.close();
  expectTokenAbsent(token, await server.backUp());

  await server.start();
  const lines = (await (await client.fetch(`/api/xray/threads/${threadId}/export`)).text()).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { request: requests[0].replace(token, "[redacted]"), maskedCredentials: { request: ["github"] } },
    { request: requests[1] },
  ]);
  expect(await client.fetchJson("/api/xray/search", { body: { query: "walrus" } })).toMatchObject([
    { title: "Use [redacted] walrus" },
  ]);
  expectTokenAbsent(token, server.dataDir);
});

test("a deleted first prompt is not retained as its thread's title", async () => {
  const { client, server } = fixture;
  const firstGeneration = await client.sendAndWait("Regretted narwhal");
  const { conversationId, messageId } = firstGeneration.request;
  await client.sendAndWait("Second attempt", { conversationId, parentId: null });
  await expect.poll(() => client.fetchJson("/api/xray/threads?source=chat")).toMatchObject([{ turnCount: 2 }]);
  await client.fetchJson(`/api/messages/${messageId}`, { method: "DELETE" });
  await expect.poll(() => client.fetchJson("/api/xray/threads?source=chat")).toMatchObject([{ turnCount: 1 }]);
  const listRecordingFiles = () =>
    findFilesContaining("narwhal", server.dataDir).filter((name) => /^recordings/.test(name));
  expect(listRecordingFiles()).toEqual([]);

  // Simulates data from release 0.1.0, in which a chat thread's `title` contains the first prompt.
  queryRecordings(server.dataDir, "update threads set title = 'Regretted narwhal' where source_id = 'chat'");
  await server.restart("SIGTERM");
  await expect.poll(listRecordingFiles).toEqual([]);
});

test("an unreadable recordings file is reported with its cause and logged, with no advice to delete it", async () => {
  const { client, server } = fixture;
  await server.stop("SIGTERM");
  queryRecordings(server.dataDir, "pragma user_version = 99");
  await server.start();
  const { message } = await client.fetchError("/api/xray");
  expect(message).toMatch(/newer release/);
  expect(message).not.toMatch(/delete/i);
  await expect.poll(() => server.output).toContain("reading the recordings failed");
  rmSync(join(server.dataDir, "recordings.db"));
});
