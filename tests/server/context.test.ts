import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { getMessageText } from "../simulator/request-validation";
import { buildChatRequest } from "../support/api-client";
import { seedConversation, withServices } from "../support/seed";
import { createTestFixture } from "../support/test-fixture";

const createFillerText = (exchangeIndex, wordCount = 500) =>
  `Turn ${exchangeIndex}. ${"some plain words here ".repeat(wordCount / 4)}`;
const listAnswerCalls = (upstream) => upstream.calls.filter(({ auxiliaryTask }) => !auxiliaryTask);
const getLastRequestTexts = (upstream) => listAnswerCalls(upstream).at(-1).body.messages.map(getMessageText);
const fetchPreview = (apiClient, answer) =>
  apiClient.fetchJson("/api/context", { body: { conversationId: answer.request.conversationId } });

/**
 * Sends `promptCount` replies. Waits for all upstream requests after each, so that a pending summary completes before
 * the next prompt.
 */
async function sendPrompts(apiClient, answer, promptCount, createPromptText) {
  for (let exchangeIndex = 0; exchangeIndex < promptCount; exchangeIndex++) {
    answer = await apiClient.sendFollowUp(answer, createPromptText(exchangeIndex));
    await expect
      .poll(() => apiClient.server.runSql("select 1 from generation_usage where ended_at is null"))
      .toEqual([]);
  }
  return answer;
}

test.for([MODELS.sage, MODELS.swift])(
  "%s hits the prompt cache on at least 90 percent of the requests of a long conversation",
  async (model) => {
    const { client, upstream } = await createTestFixture();
    upstream.createDefaultResponse = () => ({ text: createFillerText("reply", 1000), charactersPerDelta: 4000 });
    const lastAnswer = await sendPrompts(
      client,
      await client.sendAndWait(createFillerText("first", 1000), { model }),
      49,
      (exchangeIndex) => `${createFillerText(exchangeIndex)} About topic${exchangeIndex % 30}.`,
    );
    const calls = listAnswerCalls(upstream);
    const cacheHitCalls = calls.filter(
      ({ usage }) => usage.prompt_tokens_details.cached_tokens > usage.prompt_tokens / 3,
    );
    expect([calls.length, (await fetchPreview(client, lastAnswer)).firstDepth > 0]).toEqual([50, true]);
    expect(cacheHitCalls.length).toBeGreaterThanOrEqual(45);
    expect((await client.fetchJson("/api/usage?range=all")).cacheSavingsUsd).toBeGreaterThan(0);
  },
);

test("omitted history is summarized, billed and scoped to its branch; pinned messages, memory and recalled messages are included in order", async () => {
  const { client, upstream, server } = await createTestFixture();
  upstream.createDefaultResponse = () => ({ text: "Noted." });
  await client.updateSettings({
    historyCapTokens: 4000,
    instructions: "Be brief.",
    memory: [{ id: randomUUID(), text: "I live in Québec." }],
  });
  const firstAnswer = await client.sendAndWait("My locker code is 4471.", {
    options: { instructions: "Answer in French." },
  });
  await client.fetchJson(`/api/messages/${firstAnswer.request.messageId}`, { method: "PATCH", body: { pinned: true } });
  const lastAnswer = await sendPrompts(
    client,
    await client.sendFollowUp(firstAnswer, "My ferret is called Bartholomew."),
    8,
    createFillerText,
  );
  await expect
    .poll(async () => (await fetchPreview(client, lastAnswer)).summary)
    .toMatchObject({ modelName: "Swift 2" });

  await client.sendFollowUp(lastAnswer, "What is my ferret called?");
  const requestTexts = getLastRequestTexts(upstream);
  expect(requestTexts[0]).toMatch(/\nBe brief\.\s+Answer in French\.[^]*I live in Québec/);
  expect(requestTexts[1]).toMatch(/A summary of[^]*locker code is 4471/);
  expect(requestTexts.at(-1)).toMatch(/Bartholomew[^]*What is my ferret called\?$/);
  expect(requestTexts.slice(0, -1).join()).not.toMatch(/Bartholomew|Turn 0/);
  expect(server.runSql("select 1 from generation_usage where purpose = 'summary'")).toHaveLength(
    upstream.calls.filter(({ auxiliaryTask }) => auxiliaryTask).length,
  );

  await client.updateSettings({ autoSummaries: false });
  await client.sendFollowUp(await sendPrompts(client, firstAnswer, 8, createFillerText), "What is my ferret called?");
  expect(getLastRequestTexts(upstream).join()).not.toMatch(/A summary of|Bartholomew/);
});

test("a summary that hangs or fails blocks no send, and is not retried after every answer", async () => {
  const { client, upstream } = await createTestFixture();
  await client.updateSettings({ historyCapTokens: 1000 });
  const listAuxiliaryCalls = () => upstream.calls.filter(({ auxiliaryTask }) => auxiliaryTask);
  upstream.createAuxiliaryResponse = () => ({
    pauseAt: listAuxiliaryCalls().length === 1 ? "headers" : undefined,
    streamFailure: "socket-reset",
  });
  let answer = await client.sendAndWait(createFillerText(0));
  for (const text of [createFillerText(1), "Short", "Short"]) answer = await client.sendFollowUp(answer, text);
  expect(answer.lastEvent.generation.status).toBe("completed");
  listAuxiliaryCalls()[0].release();
  await sendPrompts(client, answer, 2, () => "Short");
  expect(new Set(listAuxiliaryCalls().map(({ prompt }) => prompt)).size).toBe(listAuxiliaryCalls().length);
});

test("a truncated summary includes a truncation note", async () => {
  const { client, upstream } = await createTestFixture();
  await client.updateSettings({ historyCapTokens: 1000 });
  upstream.createAuxiliaryResponse = () => ({ text: "They agreed on", finishReason: "length" });
  await sendPrompts(client, await client.sendAndWait(createFillerText(0)), 3, createFillerText);
  expect(getLastRequestTexts(upstream).join()).toMatch(/They agreed on…\s+\(This summary was cut short/);
});

test("a title is generated from an excerpt with minimal reasoning by the auxiliary model, and never replaces a manual title", async () => {
  const { client, upstream } = await createTestFixture();
  await client.updateSettings({ autoTitles: true });
  const fetchTitle = async (answer) => (await client.getConversation(answer)).conversation.title;
  upstream.createAuxiliaryResponse = () => ({ text: 'Title: "Les otaries."\nMore' });
  const answer = await client.sendAndWait(createFillerText(0, 4000), { model: MODELS.sage });
  await expect.poll(() => fetchTitle(answer)).toBe("Les otaries");
  expect(upstream.calls.at(-1)).toMatchObject({
    body: { model: MODELS.sage, reasoning: { effort: "none" }, max_tokens: 40 },
  });
  expect(upstream.calls.at(-1).prompt.length).toBeLessThan(1100);

  await client.updateSettings({ helperModelId: MODELS.pocket });
  upstream.createAuxiliaryResponse = () => ({ text: "Too late", pauseAt: "text" });
  const secondAnswer = await client.sendAndWait("Second");
  await expect.poll(() => upstream.calls.at(-1).body.model).toBe(MODELS.pocket);
  await client.fetchJson(`/api/conversations/${secondAnswer.request.conversationId}`, {
    method: "PATCH",
    body: { title: "Mine" },
  });
  upstream.calls.at(-1).release();
  await sendPrompts(client, secondAnswer, 1, () => "More");
  expect(await fetchTitle(secondAnswer)).toBe("Mine");
});

test("reasoning is never replayed, and a model is sent only the options that it supports", async () => {
  const { client, upstream } = await createTestFixture();
  upstream.createDefaultResponse = () => ({ reasoning: "Signed thoughts", text: "Answer" });
  let answer = await client.sendAndWait("One", {
    model: MODELS.sage,
    options: { effort: "high", temperature: 0.3, maxTokens: 4000 },
  });
  for (const model of [MODELS.sage, MODELS.swift, MODELS.sage])
    answer = await client.sendFollowUp(answer, "Next", { model });
  expect(
    upstream.calls.map(({ errorResponse, body }) => [
      errorResponse,
      body.reasoning?.effort,
      body.temperature,
      body.max_tokens,
    ]),
  ).toEqual(["high", "high", undefined, "high"].map((effort) => [undefined, effort, 0.3, 4000]));
  expect(JSON.stringify(upstream.calls.map(({ body }) => body))).not.toContain("Signed thoughts");
});

test("an oversized message error suggests larger models, and an upstream context overflow reduces the context of the retry", async () => {
  const { client, upstream } = await createTestFixture();
  const text = "word ".repeat(5000);
  const { models } = await client.fetchError("/api/chat", { body: buildChatRequest(text, { model: MODELS.pocket }) });
  expect((await client.sendAndWait(text, { model: models[0].id })).lastEvent.generation.status).toBe("completed");

  await client.updateSettings({ autoSummaries: false });
  const lastAnswer = await sendPrompts(
    client,
    await client.sendAndWait("Start", { model: MODELS.pocket }),
    5,
    (exchangeIndex) => createFillerText(exchangeIndex, 320),
  );
  void upstream.enqueueResponse({
    errorResponse: { status: 400, body: { error: { code: 400, message: "maximum context length" } } },
  });
  await client.regenerate(await client.sendFollowUp(lastAnswer, "Overflow"));
  const [rejectedCall, retriedCall] = upstream.findCalls("Overflow");
  expect(retriedCall.body.messages.length).toBeLessThan(rejectedCall.body.messages.length);
});

test("an auxiliary model with a small context window summarizes from the first message without gaps", async () => {
  const { client, upstream } = await createTestFixture();
  upstream.createDefaultResponse = () => ({ text: "Noted." });
  await client.updateSettings({ historyCapTokens: 16_000, helperModelId: MODELS.pocket });
  const lastAnswer = await sendPrompts(
    client,
    await sendPrompts(client, await client.sendAndWait("Start"), 24, createFillerText),
    12,
    () => "Short",
  );
  const summarizedPrompts = upstream.calls.flatMap(({ auxiliaryTask, prompt }) =>
    auxiliaryTask ? prompt.match(/Turn \d+/g) : [],
  );
  expect(summarizedPrompts).toEqual(
    Array.from(
      { length: (await fetchPreview(client, lastAnswer)).firstDepth / 2 - 1 },
      (_, exchangeIndex) => `Turn ${exchangeIndex}`,
    ),
  );
  expect(summarizedPrompts.length).toBeGreaterThan(5);
});

test("a long message is summarized without truncation", async () => {
  const { client, upstream } = await createTestFixture();
  upstream.createDefaultResponse = () => ({ text: "Noted." });
  await client.updateSettings({ historyCapTokens: 1000 });
  await sendPrompts(
    client,
    await client.sendAndWait(`${createFillerText(0, 12_000)} The last word.`, { model: MODELS.sage }),
    2,
    () => "Short",
  );
  expect(upstream.calls.find(({ auxiliaryTask }) => auxiliaryTask).prompt).toContain("The last word.");
});

test("the preview counts instructions that are still only in the draft", async () => {
  const { client } = await createTestFixture();
  const fetchInstructionTokens = async (options) =>
    (await client.fetchJson("/api/context", { body: { model: MODELS.swift, options } })).sizes.instructions;
  expect(
    (await fetchInstructionTokens({ instructions: "word ".repeat(1000) })) - (await fetchInstructionTokens(undefined)),
  ).toBeGreaterThan(900);
});

test("a branch finds its own summary among those of another branch, and a fork copies it", async () => {
  const { client, server } = await createTestFixture();
  const { conversationId, ids } = seedConversation(
    server,
    "Long",
    Array.from({ length: 30 }, (_, exchangeIndex) => createFillerText(exchangeIndex, 4)),
  );
  for (const [depth, id] of ids.entries())
    server.runSql("insert into summaries values (?, ?, ?, 'Swift', ?)", id, conversationId, depth, `To ${depth}`);
  const branchAnswer = await client.sendAndWait("Another way", { conversationId, parentId: ids[1] });
  const { conversation } = await client.fetchJson(`/api/messages/${branchAnswer.id}/fork`, {
    body: { conversationId: randomUUID() },
  });
  withServices(server, ({ summaries, messageTree }) => {
    for (const leafId of [branchAnswer.id, conversation.leafId])
      expect(summaries.find(messageTree.get(leafId), 30).text).toBe("To 1");
  });
});
