import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DAY_MS } from "@/protocol/time";
import { MODELS } from "../simulator/catalog";
import { createAgentClient } from "../support/agent-client";
import { advanceClock, API_FORMATS, CLOCK_ENV, MINUTE_MS, waitUntilIdle } from "../support/budget";
import { ApiClient } from "../support/api-client";
import { withServices } from "../support/seed";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

const addLedgerEntry = (ledger, fields) =>
  ledger.open({
    generationId: randomUUID(),
    conversationId: randomUUID(),
    modelId: MODELS.sage,
    modelName: "Sage",
    provider: null,
    endedAt: Date.now(),
    ...fields,
  });

test("a request cancelled before the connection is established costs nothing", async () => {
  const { client, server } = await createTestFixture();
  await client.sendAndWait("Fills the catalog");
  // This server accepts TCP connections but never completes the TLS handshake, so no request is sent.
  const unresponsiveServer = createServer((socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
  onTestFinished(() => void unresponsiveServer.close());
  await once(unresponsiveServer, "listening");
  server.env.OPENROUTER_BASE_URL = `https://127.0.0.1:${unresponsiveServer.address().port}/api/v1`;
  await server.restart();

  const answer = await client.send("Stopped");
  await client.cancelGeneration(answer.id);
  await waitUntilIdle(server);
  expect((await client.fetchMessage(answer)).generation.cost).toEqual({ confidence: "reported", usd: 0 });
  expect(await client.fetchJson("/api/usage?range=all")).toMatchObject({ requests: 1, unknownCount: 0 });
});

test("a usage object without counts does not replace the estimate, in the chat and in every API format", async () => {
  const { client, upstream, server } = await createTestFixture();
  upstream.costReportDelayMs = Infinity;
  upstream.createDefaultResponse = () => ({ text: "word ".repeat(1000), charactersPerDelta: 5000, reportedUsage: {} });
  const prompt = "word ".repeat(2000);
  await client.sendAndWait(prompt, { model: MODELS.sage });
  for (const { path, createBody } of Object.values(API_FORMATS))
    await (await createAgentClient(client)).sendTurn(createBody(MODELS.sage, prompt, 2000), { path });
  await waitUntilIdle(server);
  const estimates = server.runSql("select estimated_cost_usd usd from generation_usage order by id");
  expect(estimates).toEqual(upstream.calls.map(({ usage }) => ({ usd: expect.closeTo(usage.cost, 2) })));
});

test("calibration survives a restart after many agent requests", () => {
  withServices(fixture.server, ({ ledger }) => {
    addLedgerEntry(ledger, { estimatedPromptTokens: 1000, promptTokens: 2000, reportedCostUsd: 0 });
    for (let index = 0; index < 300; index++)
      addLedgerEntry(ledger, { purpose: "agent", promptTokens: 900, reportedCostUsd: 0 });
  });
  withServices(fixture.server, ({ budgetService, settings }) => {
    settings.update({ dailyCapUsd: 1 });
    const pricing = { prompt: 1e-5, completion: 1e-5 };
    const model = { id: MODELS.sage, pricing, capabilities: {}, metadata: {} };
    // At a calibration ratio of 2, 30,000 estimated tokens count as 60,000, which leaves $0.40 for output.
    expect(budgetService.computeAffordableMaxTokens(model, 30_000, { maxTokens: 100_000 }) / 40_000).toBeCloseTo(1, 1);
    settings.update({ dailyCapUsd: null });
  });
});

test("spend dated in the future counts neither today nor this month", async () => {
  const { client, server } = await createTestFixture();
  await client.updateSettings({ dailyCapUsd: 1, monthlyCapUsd: 1 });
  withServices(server, ({ ledger }) =>
    addLedgerEntry(ledger, { createdAt: Date.now() + 40 * DAY_MS, reportedCostUsd: 7 }),
  );
  expect((await client.fetchJson("/api/workspace")).budget).toMatchObject({
    day: { spend: { usd: 0 } },
    month: { spend: { usd: 0 } },
  });
  expect(await client.fetchJson("/api/usage?range=today")).toMatchObject({ costUsd: 0 });
  expect(await client.fetchJson("/api/usage/activity?range=7d")).toMatchObject({
    lastHour: { usd: 0 },
    monthEndUsd: 0,
    bySource: [],
  });
  expect((await (await client.fetch("/api/usage/csv?range=30d")).text()).trim().split("\n")).toHaveLength(1);
  expect((await client.sendAndWait("Hello")).text).toContain("Hello");
});

test("a deleted conversation's cost remains attributed to its project, also after the project is renamed", async () => {
  const { client, server } = await createTestFixture(CLOCK_ENV);
  const projectId = randomUUID();
  await client.fetchJson("/api/projects", { body: { id: projectId, name: "Thesis" } });
  const { request } = await client.sendAndWait("Deleted", { projectId });
  await client.sendAndWait("Kept", { projectId });
  await client.fetchJson(`/api/conversations/${request.conversationId}`, { method: "DELETE" });
  const expectProject = async (name) => {
    expect((await client.fetchJson("/api/usage/activity?range=all")).byProject).toMatchObject([{ name, requests: 2 }]);
    const csv = await (await client.fetch("/api/usage/csv?range=all")).text();
    expect(csv.split(`,${name}\r\n`)).toHaveLength(3);
  };
  await expectProject("Thesis");
  await advanceClock(server, 20 * MINUTE_MS);
  await expect.poll(() => server.runSql("select id from conversations")).toHaveLength(1);
  await expectProject("Thesis");
  await client.fetchJson(`/api/projects/${projectId}`, { method: "PATCH", body: { name: "Book" } });
  await expectProject("Book");
});

test("an open temporary conversation is listed as temporary, and as deleted once it is closed", async () => {
  const { conversationId } = (await fixture.client.sendAndWait("A secret", { temporary: true })).request;
  const findConversationUsage = async () =>
    (await fixture.client.fetchJson("/api/usage?range=all")).byConversation.find(({ id }) => id === conversationId);
  expect(await findConversationUsage()).toMatchObject({ name: "Temporary conversation", deleted: false });
  await fixture.client.fetchJson(`/api/conversations/${conversationId}`, { method: "DELETE" });
  expect(await findConversationUsage()).toMatchObject({ name: "Deleted conversation", deleted: true });
});

test("a restore keeps the ledger entries created after the backup, and without the previous database X-ray reports their cost as unknown", async () => {
  const { client, server, upstream } = await createTestFixture();
  const agent = await createAgentClient(client);
  const { path, createBody } = API_FORMATS.chat;
  const sendTurn = () => agent.sendTurn(createBody(MODELS.sage, "Hello", 100), { path });
  await sendTurn();
  const backupPath = await server.backUp();
  await sendTurn();
  await agent.waitForRecordedTurns(2);
  const costs = upstream.calls.map(({ usage }) => ({ confidence: "reported", usd: usage.cost }));

  await server.stop("SIGTERM");
  expect((await server.runCli(["restore", backupPath])).stdout).not.toContain("spent since the backup is missing");
  await server.start();
  expect((await agent.waitForRecordedTurns(2)).turns.map(({ cost }) => cost)).toEqual(costs);
  expect(await client.fetchJson("/api/tokens")).toMatchObject([{ spentToday: { usd: upstream.getBilledUsd() } }]);

  await server.stop("SIGTERM");
  rmSync(join(server.dataDir, "chat.db"));
  expect((await server.runCli(["restore", backupPath])).stdout).toContain("spent since the backup is missing");
  client.cookie = (await ApiClient.signIn(await server.start())).cookie;
  const { thread, turns } = await agent.waitForRecordedTurns(2);
  expect(turns.map(({ cost }) => cost)).toEqual([costs[0], { confidence: "unknown" }]);
  expect(thread.spend).toMatchObject({ usd: costs[0].usd, unknownCount: 1 });
});
