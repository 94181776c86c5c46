import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createAgentClient, buildMessagesRequest, runSampleSession } from "../support/agent-client";
import { createTestFixture } from "../support/test-fixture";

const searchRecordings = (client, query) => client.fetchJson("/api/xray/search", { body: { query } });

test("an agent session is parsed into request groups, tool calls, prompt versions and cache misses, and a replay is idempotent", async () => {
  const { client, upstream } = await createTestFixture();
  const agent = await createAgentClient(client, { name: "laptop" });
  const { thread, turns } = await runSampleSession(agent, upstream);
  expect(thread.title).toBe("Fix the date parser");
  expect(turns.map(({ lane, label, change }) => [lane, label, change])).toEqual([
    ["main", "Read", null],
    ["main", "Grep", null],
    ["agent a1", "Found two callers.", null],
    ["main", "Fixed.", "system"],
  ]);
  expect(turns.map(({ cacheMiss }) => cacheMiss?.extraUsd)).toEqual([
    undefined,
    undefined,
    undefined,
    expect.closeTo(turns[1].tokens.promptTokens * (3.75e-6 - 0.3e-6), 9),
  ]);
  expect(await client.fetchJson(`/api/xray/turns/${turns[3].id}/content?section=system`)).toMatchObject({
    versions: [{ number: 1 }, { number: 4 }],
    system: expect.stringContaining("January 2"),
    earlierSystem: expect.stringContaining("January 1"),
  });
  expect(await searchRecordings(client, "QUOKK")).toMatchObject([
    { number: 2, snippet: expect.stringContaining("quokka") },
  ]);
  const lines = (await (await client.fetch(`/api/xray/threads/${thread.id}/export`)).text()).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).request)).toEqual(upstream.calls.map(({ raw }) => raw));

  const body = { id: randomUUID(), model: MODELS.horizon };
  await Promise.all([1, 2].map(() => client.fetchJson(`/api/xray/turns/${turns[3].id}/replay`, { body })));
  expect((await agent.waitForRecordedTurns(5, "thèse")).turns[4]).toMatchObject({
    lane: "replay",
    label: "You said: Go on",
  });
  expect(upstream.calls.slice(4).map((call) => call.body)).toEqual([
    { ...upstream.calls[3].body, model: MODELS.horizon },
  ]);

  await client.sendAndWait("And a chat");
  const { bySource, byProject, days } = await client.fetchJson("/api/usage/activity?range=all");
  expect([bySource, byProject].map((usageGroups) => usageGroups.map(({ name, requests }) => [name, requests]))).toEqual(
    [
      [
        ["laptop", 5],
        ["Chat", 1],
      ],
      [
        ["thèse", 5],
        ["No project", 1],
      ],
    ],
  );
  expect(days.at(-1).spend.usd).toBeCloseTo(upstream.getBilledUsd(), 4);
});

test("a conversation is recorded byte for byte unless it is temporary, and deleting a branch or conversation deletes its recordings", async () => {
  const { client, upstream, server } = await createTestFixture();
  await client.sendAndWait("Passing walrus", { temporary: true });
  const firstGeneration = await client.sendAndWait("Lasting walrus");
  void upstream.enqueueResponse({ text: "A slow one", charactersPerDelta: 5, deltasPerSecond: 1.5 });
  const secondGeneration = await client.sendFollowUp(firstGeneration, "Regretted walrus");
  await expect.poll(() => searchRecordings(client, "walrus")).toHaveLength(2);
  expect(await (await client.fetch(`/api/xray/turns/${secondGeneration.id}/raw?part=request`)).text()).toBe(
    upstream.calls[2].raw,
  );

  await client.fetchJson(`/api/messages/${secondGeneration.request.messageId}`, { method: "DELETE" });
  await expect.poll(() => searchRecordings(client, "walrus")).toMatchObject([{ number: 1 }]);
  await client.fetchJson(`/api/conversations/${firstGeneration.request.conversationId}`, { method: "DELETE" });
  expect(await searchRecordings(client, "walrus")).toEqual([]);
  server.runSql("update conversations set deleted_at = 1");
  await server.restart();
  await expect.poll(async () => (await client.fetchJson("/api/xray")).sources).toEqual([]);
});

test("a backup includes starred recordings, and a corrupt recordings database does not fail requests or backups", async () => {
  const { client, server } = await createTestFixture();
  const [starredAgent, unstarredAgent] = [await createAgentClient(client), await createAgentClient(client)];
  for (const agent of [starredAgent, unstarredAgent]) await agent.sendTurn(buildMessagesRequest("A walrus"));
  const { thread } = await starredAgent.waitForRecordedTurns(1);
  await client.fetchJson(`/api/xray/threads/${thread.id}`, { method: "PATCH", body: { starred: true } });
  const backupDirectory = await server.backUp();

  await server.stop("SIGTERM");
  writeFileSync(join(server.dataDir, "recordings.db"), "not a database ".repeat(100));
  await server.start();
  expect([
    (await starredAgent.sendTurn(buildMessagesRequest("Still?"))).status,
    (await client.sendAndWait("Still?")).text,
  ]).toEqual([200, "You said: Still?"]);
  expect(await client.fetchError("/api/xray")).toMatchObject({ message: expect.stringContaining("recordings.db") });
  expect((await server.runCli(["backup"])).output).toContain("recordings.db");

  await server.stop();
  rmSync(join(server.dataDir, "recordings.db"));
  await server.runCli(["restore", backupDirectory]);
  await server.start();
  expect(await searchRecordings(client, "walrus")).toMatchObject([{ path: expect.stringContaining(thread.id) }]);
});
