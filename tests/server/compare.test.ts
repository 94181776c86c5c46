import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { buildChatRequest } from "../support/api-client";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

const buildCompareRequest = (text, models) => ({
  ...buildChatRequest(text),
  model: undefined,
  answers: models.map((model) => ({ answerId: randomUUID(), model })),
});
const sendCompareRequest = async (apiClient, body) =>
  (await apiClient.openStream("/api/chat/compare", { body })).waitForEnd();
const getComparedAnswers = async (apiClient, request) =>
  (await apiClient.getConversation({ request })).messages[1].compared;

test("duplicate compare requests call each model once, and multiplex the answers on one stream", async () => {
  const { client, upstream } = fixture;
  const body = buildCompareRequest("Four ways", [MODELS.swift, MODELS.sage, MODELS.horizon, MODELS.pocket]);
  const [firstStream, duplicateStream] = await Promise.all([
    sendCompareRequest(client, body),
    sendCompareRequest(client, body),
  ]);
  for (const { events } of [firstStream, duplicateStream])
    for (const { answerId } of body.answers) {
      const answerEvents = events.filter(({ generationId }) => generationId === answerId);
      expect([answerEvents.map(({ text = "" }) => text).join(""), answerEvents.at(-1).type]).toEqual([
        "You said: Four ways",
        "generation.end",
      ]);
    }
  expect(
    upstream
      .findCalls("Four ways")
      .map(({ body }) => body.model)
      .sort(),
  ).toEqual(body.answers.map(({ model }) => model).sort());
  expect((await client.getConversation({ request: body })).conversation.spend.usd).toBeCloseTo(
    upstream.getBilledUsd(upstream.findCalls("Four ways")),
    9,
  );
});

test("a model that cannot start, or fails, leaves the others running", async () => {
  const { client } = fixture;
  const body = buildCompareRequest("word ".repeat(6000), [MODELS.pocket, MODELS.keeper, MODELS.swift]);
  await sendCompareRequest(client, body);
  expect(
    (await getComparedAnswers(client, body)).map(({ generation }) => generation.error?.code ?? generation.status),
  ).toEqual(["CONTEXT_TOO_LARGE", expect.stringMatching(/UNAVAILABLE/), "completed"]);
});

test("a merge request contains every source answer, and the next request only the merged answer", async () => {
  const { client, upstream } = fixture;
  const body = buildCompareRequest("Pick a tree", [MODELS.swift, MODELS.sage]);
  for (const text of ["Larch", "Maple", "Both are fine"]) void upstream.enqueueResponse({ text });
  await sendCompareRequest(client, body);
  const mergeRequest = {
    messageIds: body.answers.map(({ answerId }) => answerId),
    answerId: randomUUID(),
    model: MODELS.horizon,
  };
  const mergedAnswer = await (await client.openStream("/api/chat/merge", { body: mergeRequest })).waitForEnd();
  for (const part of ["Pick a tree", "Larch", "Maple"]) expect(upstream.calls.at(-1).prompt).toContain(part);
  await client.sendFollowUp({ id: mergedAnswer.id, request: body }, "Why?");
  expect(JSON.stringify(upstream.calls.at(-1).body.messages)).toMatch(/Both are fine/);
  expect(JSON.stringify(upstream.calls.at(-1).body.messages)).not.toMatch(/Larch|Maple/);
});

test("compared answers share the remaining budget", async () => {
  const { client, upstream } = await createTestFixture();
  await client.updateSettings({ dailyCapUsd: 0.1 });
  await sendCompareRequest(client, buildCompareRequest("Thrifty", [MODELS.sage, MODELS.sage, MODELS.sage]));
  const maxTokenLimits = upstream.calls.map(({ body }) => body.max_tokens);
  expect(maxTokenLimits).toHaveLength(3);
  expect(maxTokenLimits.reduce((sum, limit) => sum + limit * 15e-6, 0)).toBeLessThan(0.1);
});

test("selecting one answer cancels the others, and regenerating a failed merge repeats the merge", async () => {
  const { client, upstream } = fixture;
  const body = buildCompareRequest("Pick a bush", [MODELS.swift, MODELS.sage]);
  const ids = body.answers.map(({ answerId }) => answerId);
  for (const text of ["Lilac", "Holly"]) void upstream.enqueueResponse({ text, pauseAt: "text" });
  const stream = await client.openStream("/api/chat/compare", { body });
  await stream.waitUntil(({ text }) => text.length === 10);
  await client.fetchJson(`/api/messages/${ids[0]}/choose`, { method: "POST" });
  expect((await (await client.subscribeToGeneration(ids[1])).waitForEnd()).lastEvent.generation.status).toBe(
    "cancelled",
  );
  await client.cancelGeneration(ids[0]);

  void upstream.enqueueResponse({ errorResponse: "bad-key" });
  const failedMerge = await (
    await client.openStream("/api/chat/merge", { body: { messageIds: ids, answerId: randomUUID() } })
  ).waitForEnd();
  await (
    await client.openStream("/api/chat/regenerate", {
      body: { promptId: body.messageId, replaces: failedMerge.id, answerId: randomUUID() },
    })
  ).waitForEnd();
  for (const draft of ["Lilac", "Holly"]) expect(upstream.calls.at(-1).prompt).toContain(draft);
});
