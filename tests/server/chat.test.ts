import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { buildChatRequest, ApiClient } from "../support/api-client";
import { createSeededRandom } from "../support/random";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const ONE_PIXEL_PNG = Buffer.from(
  "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c4890000000d4944415478da6330ddf91f0003f001ee0000000049454e44ae426082",
  "hex",
);

test("an answer streams, and a second client reads it with its model and reported cost", async () => {
  const { client, upstream, server } = fixture;
  const pendingCall = upstream.enqueueResponse({
    reasoning: "Think first.",
    text: "The first half",
    pauseAt: "text",
    remainingText: ", then the rest.",
  });
  const answer = await (await client.send("Explain WAL mode", { model: MODELS.sage })).waitForText("The first half");
  expect(answer.response.headers.get("content-encoding")).toBeNull();
  const call = await pendingCall;
  call.release();
  await answer.waitForEnd();

  expect(answer.events[0]).toMatchObject({ type: "generation.start", model: MODELS.sage, messageId: answer.id });
  expect(answer.events.slice(-2)).toMatchObject([
    { type: "usage", cost: call.usage.cost },
    { type: "generation.end", finishReason: "stop" },
  ]);
  const secondClient = await ApiClient.signIn(server);
  expect((await secondClient.fetchJson("/api/conversations")).conversations[0]).toMatchObject({
    title: "Explain WAL mode",
    spend: { usd: call.usage.cost },
  });
  expect((await secondClient.getConversation(answer)).messages).toMatchObject([
    { id: answer.request.messageId, parentId: null, role: "user", text: "Explain WAL mode" },
    {
      parentId: answer.request.messageId,
      text: "The first half, then the rest.",
      generation: {
        status: "completed",
        modelId: MODELS.sage,
        modelAvailable: true,
        servedModelName: null,
        host: "SimCloud",
        reasoningMs: expect.any(Number),
        cost: { confidence: "reported", usd: call.usage.cost },
      },
    },
  ]);
  const replayedStream = await (await secondClient.subscribeToGeneration(answer.id)).waitForEnd();
  expect(replayedStream.events.map(({ type }) => type)).toEqual([
    "generation.start",
    "reasoning.delta",
    "content.delta",
    "usage",
    "generation.end",
  ]);
  expect([replayedStream.joinEventText("reasoning.delta"), replayedStream.text]).toEqual(["Think first.", answer.text]);
});

test("by default a request limits max_tokens, denies data collection and sends no referer", async () => {
  await fixture.client.sendAndWait("Defaults", { model: MODELS.sage });
  await fixture.client.sendAndWait("Defaults");
  const [reasoningCall, plainCall] = fixture.upstream.findCalls("Defaults");
  expect([reasoningCall.body.max_tokens, plainCall.body.max_tokens]).toEqual([32_768, 16_384]);
  expect(plainCall.body).toMatchObject({
    provider: { data_collection: "deny" },
    plugins: [{ id: "context-compression", enabled: false }],
  });
  expect(plainCall.headers).not.toHaveProperty("http-referer");
});

test("a client that reconnects at random offsets receives exactly the upstream text", async () => {
  const getRandomInteger = createSeededRandom(7);
  await Promise.all(
    Array.from({ length: 12 }, async (_, index) => {
      const text = Array.from({ length: 150 }, (_, wordIndex) => `mot${wordIndex} é😀北`).join(" ");
      void fixture.upstream.enqueueResponse(
        { text, charactersPerDelta: 1 + getRandomInteger(9), deltasPerSecond: 400 },
        `Drop ${index}`,
      );
      let stream = await fixture.client.send(`Drop ${index}`);
      const { id, request } = stream;
      for (let disconnectCount = 0; disconnectCount < 4; disconnectCount++) {
        const length = getRandomInteger(text.length);
        await stream.waitUntil(() => stream.text.length >= length);
        await stream.disconnect();
        stream = await (getRandomInteger(2)
          ? fixture.client.subscribeToGeneration(id)
          : fixture.client.openStream("/api/chat", { body: request }));
      }
      expect((await stream.waitForEnd()).text).toBe(text);
      expect(fixture.upstream.findCalls(`Drop ${index}`)).toHaveLength(1);
    }),
  );
});

test("concurrent and later duplicates of a send request are billed once", async () => {
  const { client, upstream } = fixture;
  const body = buildChatRequest("Only once");
  const duplicateStreams = await Promise.all(
    [1, 2, 3, 4].map(async () => (await client.openStream("/api/chat", { body })).waitForEnd()),
  );
  duplicateStreams.push(await (await client.openStream("/api/chat", { body })).waitForEnd());
  expect(new Set(duplicateStreams.map(({ id, text }) => id + text)).size).toBe(1);
  expect(await client.fetchError("/api/chat", { body: { ...body, text: "Other words" } })).toMatchObject({
    status: 409,
  });
  expect(upstream.findCalls("Only once")).toHaveLength(1);

  const regenerateRequest = { promptId: body.messageId, answerId: randomUUID() };
  await Promise.all(
    [1, 2, 3].map(async () =>
      (await client.openStream("/api/chat/regenerate", { body: regenerateRequest })).waitForEnd(),
    ),
  );
  expect(upstream.findCalls("Only once")).toHaveLength(2);
});

test("Stop closes the upstream socket and keeps the text; the estimated cost is then reconciled with the reported cost", async () => {
  const { client, upstream } = fixture;
  const pendingCall = upstream.enqueueResponse({
    text: "The first half",
    pauseAt: "text",
    remainingText: " never comes",
  });
  const answer = await (await client.send("Stop me")).waitForText("The first half");
  const stoppedAt = Date.now();
  await client.cancelGeneration(answer.id);
  const call = await pendingCall;
  const closeEvent = await call.closed;
  expect(closeEvent.aborted).toBe(true);
  expect(closeEvent.at - stoppedAt).toBeLessThan(200);
  await client.cancelGeneration(answer.id);

  expect((await answer.waitForEnd()).lastEvent).toMatchObject({
    type: "generation.end",
    generation: { status: "cancelled", cost: { confidence: "estimated" } },
  });
  await expect
    .poll(() => client.fetchMessage(answer))
    .toMatchObject({
      text: "The first half",
      generation: {
        cost: { confidence: "reported", usd: upstream.getBilledUsd([call]) },
        tokens: { promptTokens: call.usage.prompt_tokens },
      },
    });
});

test("Stop works before the first byte, its cost is unknown, and the empty answer is omitted from later requests", async () => {
  const { client, upstream } = fixture;
  const pendingCall = upstream.enqueueResponse({ pauseAt: "headers", text: "Too late" });
  const answer = await client.send("Slow start");
  const call = await pendingCall;
  const stoppedAt = Date.now();
  await client.cancelGeneration(answer.id);
  expect((await call.closed).at - stoppedAt).toBeLessThan(200);
  expect(await client.fetchMessage(answer)).toMatchObject({
    text: "",
    generation: { status: "cancelled", cost: { confidence: "unknown" } },
  });
  expect((await client.getConversation(answer)).conversation.spend).toEqual({
    usd: 0,
    estimatedUsd: 0,
    unknownCount: 1,
  });

  expect((await client.sendFollowUp(answer, "Still there?")).lastEvent.generation.status).toBe("completed");
  expect(upstream.calls.at(-1).body.messages).toEqual([
    { role: "system", content: expect.any(String) },
    { role: "user", content: "Slow start\n\nStill there?" },
  ]);
});

test("a cancel request that arrives before its send request prevents the generation", async () => {
  const body = buildChatRequest("Overtaken", { answerId: randomUUID() });
  expect(await fixture.client.fetchError(`/api/generations/${body.answerId}/cancel`, { method: "POST" })).toMatchObject(
    {
      status: 404,
    },
  );
  expect(await fixture.client.fetchError("/api/chat", { body })).toMatchObject({ status: 410 });
  expect(fixture.upstream.findCalls("Overtaken")).toEqual([]);
});

test("model selection uses the requested model, then the conversation's, then the default, and otherwise fails", async () => {
  const { client } = fixture;
  expect(await client.fetchError("/api/chat", { body: buildChatRequest("Hi", { model: null }) })).toMatchObject({
    code: "MODEL_REQUIRED",
    remedy: "pick-model",
  });
  expect(await client.fetchError("/api/chat", { body: buildChatRequest("Hi", { model: "no/such" }) })).toMatchObject({
    code: "MODEL_UNAVAILABLE",
  });
  await client.fetchJson("/api/settings", { method: "PATCH", body: { defaultModelId: MODELS.pocket } });
  const firstAnswer = await client.sendAndWait("Hi", { model: undefined });
  const secondAnswer = await client.sendFollowUp(firstAnswer, "Switch", { model: MODELS.sage });
  const thirdAnswer = await client.sendFollowUp(secondAnswer, "Stay", { model: undefined });
  expect([firstAnswer, secondAnswer, thirdAnswer].map(({ events }) => events[0].model)).toEqual([
    MODELS.pocket,
    MODELS.sage,
    MODELS.sage,
  ]);
});

test("a router's answer records the served model, and a missing cost is fetched", async () => {
  const pendingCall = fixture.upstream.enqueueResponse({ text: "Routed", omitCost: true });
  const answer = await fixture.client.sendAndWait("Hi", { model: MODELS.router });
  expect(answer.lastEvent.generation).toMatchObject({
    modelId: MODELS.router,
    servedModelName: "Lumen: Swift 2",
    cost: { confidence: "estimated" },
  });
  const { usage } = await pendingCall;
  await expect
    .poll(async () => (await fixture.client.fetchMessage(answer)).generation.cost)
    .toEqual({ confidence: "reported", usd: usage.cost });
});

test("a conversation that exceeds the context window continues, and an oversized message is rejected without an upstream request", async () => {
  const { client, upstream } = fixture;
  let answer = await client.sendAndWait("Start", { model: MODELS.pocket });
  for (const text of ["été ", "北京", "code();", "😀", "word "])
    answer = await client.sendFollowUp(answer, text.repeat(400));
  expect(answer.lastEvent.generation.status).toBe("completed");
  expect(upstream.calls.at(-1).body.messages[1].content).not.toContain("Start");

  const body = buildChatRequest("word ".repeat(5000), { model: MODELS.pocket });
  expect(await client.fetchError("/api/chat", { body })).toMatchObject({
    code: "CONTEXT_TOO_LARGE",
    remedy: "pick-model",
  });
  expect((await client.fetch(`/api/conversations/${body.conversationId}`)).status).toBe(404);
});

test("an event of 5 MB is parsed, and its image is stored", async () => {
  const bytes = Buffer.concat([ONE_PIXEL_PNG, Buffer.alloc(4_000_000, 7)]);
  void fixture.upstream.enqueueResponse({
    text: "A picture.",
    lastDelta: { images: [{ image_url: { url: `data:image/png;base64,${bytes.toString("base64")}` } }] },
  });
  const message = await fixture.client.fetchMessage(
    await fixture.client.sendAndWait("Draw", { model: MODELS.painter }),
  );
  expect(message).toMatchObject({
    text: "A picture.",
    generation: { status: "completed" },
    files: [{ mediaType: "image/png" }],
  });
  expect(
    Buffer.from(await (await fixture.client.fetch(`/api/files/${message.files[0].id}`)).arrayBuffer()).equals(bytes),
  ).toBe(true);
});

test("text with NUL and lone surrogates is sanitized, deduplicated on retry and searchable", async () => {
  const { client, upstream } = fixture;
  void upstream.enqueueResponse({ text: "b\0\udc00 narwhal" });
  const answer = await client.sendAndWait("a\0\ud83d walrus");
  expect((await client.getConversation(answer)).messages.map(({ text }) => text)).toEqual([
    "a\uFFFD\uFFFD walrus",
    "b\uFFFD\uFFFD narwhal",
  ]);
  expect((await client.openStream("/api/chat", { body: answer.request })).id).toBe(answer.id);
  for (const [query, messageId] of [
    ["walrus", answer.request.messageId],
    ["narwhal", answer.id],
  ]) {
    expect((await client.fetchJson("/api/search", { body: { query } })).hits).toContainEqual(
      expect.objectContaining({ messageId }),
    );
  }
});

test("an idle stream is kept open with pings", async () => {
  void fixture.upstream.enqueueResponse({ pauseAt: "headers" });
  const answer = await fixture.client.send("Think for long");
  const streamCompletion = answer.waitForEnd();
  await expect.poll(() => answer.comments).toEqual(["ping"]);
  await fixture.client.cancelGeneration(answer.id);
  await streamCompletion;
});
