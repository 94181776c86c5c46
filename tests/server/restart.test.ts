import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildChatRequest } from "../support/api-client";
import { createTestFixture } from "../support/test-fixture";

test("SIGKILL during a generation loses no prompt and at most half a second of text, and the cost is reconciled after the restart", async () => {
  const { server, client, upstream } = await createTestFixture();
  const text = Array.from({ length: 2000 }, (_, index) => `w${index}`).join(" ");
  const pendingCall = upstream.enqueueResponse({ text, charactersPerDelta: 5, deltasPerSecond: 100 });
  const answer = await (await client.send("Survive")).waitForText("w170");
  const stalledCall = upstream.enqueueResponse({ pauseAt: "headers" });
  const stalledAnswer = await client.send("Not answered yet");
  await stalledCall;
  const killedAt = Date.now();
  await server.restart("SIGKILL");

  const call = await pendingCall;
  const savedMessage = await client.fetchMessage(answer);
  expect(savedMessage.generation).toMatchObject({ status: "failed", error: { retryable: true } });
  expect(text.startsWith(savedMessage.text)).toBe(true);
  expect(savedMessage.text.length).toBeGreaterThanOrEqual(
    call.timeline.findLast(({ at }) => at <= killedAt - 500).length,
  );
  expect((await client.getConversation(stalledAnswer)).messages).toMatchObject([
    { text: "Not answered yet" },
    { generation: { status: "failed", cost: { confidence: "unknown" } } },
  ]);

  expect((await (await client.openStream("/api/chat", { body: answer.request })).waitForEnd()).text).toBe(
    savedMessage.text,
  );
  expect(upstream.calls).toHaveLength(2);
  await expect
    .poll(async () => (await client.fetchMessage(answer)).generation.cost)
    .toEqual({ confidence: "reported", usd: call.usage.cost });
  expect(server.runSql("pragma integrity_check")).toEqual([{ integrity_check: "ok" }]);
});

test("a delayed cost report is still fetched after a restart", async () => {
  const { server, client, upstream } = await createTestFixture();
  upstream.costReportDelayMs = Infinity;
  void upstream.enqueueResponse({ text: "Half", pauseAt: "text" });
  const answer = await (await client.send("Late bill")).waitForText("Half");
  await client.cancelGeneration(answer.id);
  await expect.poll(() => server.runSql("select settle_attempts n from generation_usage")).toEqual([{ n: 1 }]);
  await server.restart();
  expect((await client.fetchMessage(answer)).generation.cost.confidence).toBe("estimated");
  upstream.costReportDelayMs = 0;
  await expect
    .poll(async () => (await client.fetchMessage(answer)).generation.cost)
    .toEqual({ confidence: "reported", usd: upstream.getBilledUsd() });
});

test("SIGTERM lets a running answer finish, and rejects new requests during shutdown", async () => {
  const { server, client, upstream } = await createTestFixture();
  const pendingCall = upstream.enqueueResponse({ text: "Before, ", pauseAt: "text", remainingText: "and after." });
  const answer = await (await client.send("Finish")).waitForText("Before");
  await client.openStream("/api/events");
  const shutdownPromise = server.stop("SIGTERM");
  await expect.poll(() => server.output).toContain("stopping");
  expect(await client.fetchError("/api/chat", { body: buildChatRequest("Too late") })).toMatchObject({
    status: 503,
    retryable: true,
  });

  (await pendingCall).release();
  expect((await answer.waitForEnd()).lastEvent.generation.status).toBe("completed");
  await shutdownPromise;
  expect(server.process.exitCode).toBe(0);
  await server.start();
  expect((await client.fetchMessage(answer)).text).toBe("Before, and after.");
});

test("within seconds, a message is checkpointed from the WAL into the database file", async () => {
  const { client, server } = await createTestFixture();
  await client.sendAndWait("Through a power cut");
  await expect
    .poll(() => readFileSync(join(server.dataDir, "chat.db")).includes("Through a power cut"), { interval: 250 })
    .toBe(true);
});
