import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { buildChatRequest } from "../support/api-client";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const ZERO_COST = { confidence: "reported", usd: 0 };

/** Starts an answer that pauses after "First half, " until `call.release()`. */
async function startPausedAnswer({ client, upstream }, prompt) {
  const pendingCall = upstream.enqueueResponse(
    { text: "First half, ", pauseAt: "text", remainingText: "second half." },
    prompt,
  );
  const answer = await (await client.send(prompt)).waitForText("First half");
  return { answer, call: await pendingCall };
}

const sendChildPrompt = ({ client }, answer, text) =>
  client.send(text, { conversationId: answer.request.conversationId, parentId: answer.id });

const getRequestAssistantMessages = ({ upstream }, prompt) =>
  upstream
    .findCalls(prompt)
    .map(({ body }) => JSON.stringify(body.messages.filter(({ role }) => role === "assistant")));

test("prompts that descend from a running answer start in order, once each, with the final text as history", async () => {
  const { client, upstream } = fixture;
  const { answer, call } = await startPausedAnswer(fixture, "Chain");
  const secondAnswer = await sendChildPrompt(fixture, answer, "Chain 2");
  const duplicateStream = await client.openStream("/api/chat", { body: secondAnswer.request });
  const thirdAnswer = await sendChildPrompt(fixture, secondAnswer, "Chain 3");
  const { conversation, messages } = await client.getConversation(answer);
  expect([messages[3].generation.status, messages[5].generation.status]).toEqual(["queued", "queued"]);
  expect(conversation.runningAnswers.map(({ id }) => id).sort()).toEqual(
    [answer.id, secondAnswer.id, thirdAnswer.id].sort(),
  );
  expect(upstream.findCalls("Chain 2")).toEqual([]);

  call.release();
  expect((await thirdAnswer.waitForEnd()).text).toBe("You said: Chain 3");
  expect((await duplicateStream.waitForEnd()).text).toBe("You said: Chain 2");
  expect(getRequestAssistantMessages(fixture, "Chain 2")).toEqual([
    expect.stringContaining("First half, second half."),
  ]);
  expect(getRequestAssistantMessages(fixture, "Chain 3")).toEqual([expect.stringContaining("You said: Chain 2")]);

  // A fork recomputes the token count of every message, which gives the expected total.
  const forkPage = await client.fetchJson(`/api/messages/${thirdAnswer.id}/fork`, {
    body: { conversationId: randomUUID() },
  });
  expect((await client.getConversation(answer)).conversation.pathTokens).toBe(forkPage.conversation.pathTokens);
});

test("stopping a queued answer costs nothing, and its descendant still waits for the running ancestor", async () => {
  const { client, upstream } = fixture;
  const { answer } = await startPausedAnswer(fixture, "Stop");
  const secondAnswer = await sendChildPrompt(fixture, answer, "Stop 2");
  const thirdAnswer = await sendChildPrompt(fixture, secondAnswer, "Stop 3");
  await client.cancelGeneration(secondAnswer.id);
  expect((await secondAnswer.waitForEnd()).lastEvent.generation).toMatchObject({
    status: "cancelled",
    cost: ZERO_COST,
  });
  expect((await client.fetchMessage(thirdAnswer)).generation.status).toBe("queued");

  await client.cancelGeneration(answer.id);
  expect((await thirdAnswer.waitForEnd()).lastEvent.generation.status).toBe("completed");
  // The cancelled answer is empty, so the two prompts are merged into one user message.
  expect(getRequestAssistantMessages(fixture, "Stop 2\n\nStop 3")).toEqual([expect.stringContaining("First half,")]);
  expect(upstream.findCalls("Stop 2")).toEqual([]);
});

test.for(["message", "conversation"])("deleting the parent %s of a queued answer never starts it", async (kind) => {
  const { answer, call } = await startPausedAnswer(fixture, `Delete ${kind}`);
  const queuedAnswer = await sendChildPrompt(fixture, answer, `Below the ${kind}`);
  const path = kind === "message" ? `messages/${answer.id}` : `conversations/${answer.request.conversationId}`;
  await fixture.client.fetchJson(`/api/${path}`, { method: "DELETE" });
  await Promise.all([queuedAnswer.waitForEnd(), call.closed]);
  expect(fixture.upstream.findCalls(`Below the ${kind}`)).toEqual([]);
});

test("every answer of a comparison waits for a running ancestor", async () => {
  const { answer, call } = await startPausedAnswer(fixture, "Compare");
  const body = buildChatRequest("Compare 2", {
    conversationId: answer.request.conversationId,
    parentId: answer.id,
    answers: [MODELS.swift, MODELS.swift].map((model) => ({ model, answerId: randomUUID() })),
  });
  const comparisonStream = await fixture.client.openStream("/api/chat/compare", { body });
  call.release();
  await comparisonStream.waitForEnd();
  expect(getRequestAssistantMessages(fixture, "Compare 2")).toEqual(
    Array(2).fill(expect.stringContaining("second half.")),
  );
});

test("a running answer cannot be continued or merged from its partial text", async () => {
  const { answer, call } = await startPausedAnswer(fixture, "Partial");
  const sibling = await fixture.client.regenerate(answer);
  const body = { answerId: randomUUID(), messageId: answer.id, messageIds: [answer.id, sibling.id] };
  for (const path of ["/api/chat/continue", "/api/chat/merge"])
    expect(await fixture.client.fetchError(path, { body })).toMatchObject({ code: "CONFLICT" });
  call.release();
});

test("the budget is checked when a queued answer starts, and a restart fails one without sending it", async () => {
  const isolatedFixture = await createTestFixture();
  const firstGeneration = await startPausedAnswer(isolatedFixture, "Budget");
  const overBudgetAnswer = await sendChildPrompt(isolatedFixture, firstGeneration.answer, "Budget 2");
  await isolatedFixture.client.updateSettings({ dailyCapUsd: 0.000_001 });
  firstGeneration.call.release();
  expect((await overBudgetAnswer.waitForEnd()).lastEvent).toMatchObject({
    code: "BUDGET_EXCEEDED",
    generation: { cost: ZERO_COST },
  });

  await isolatedFixture.client.updateSettings({ dailyCapUsd: null });
  const secondGeneration = await startPausedAnswer(isolatedFixture, "Restart");
  const interruptedAnswer = await sendChildPrompt(isolatedFixture, secondGeneration.answer, "Restart 2");
  await isolatedFixture.server.restart("SIGKILL");
  expect((await isolatedFixture.client.fetchMessage(interruptedAnswer)).generation).toMatchObject({
    error: { retryable: true, message: expect.stringContaining("before this answer started") },
    cost: ZERO_COST,
  });
  expect(isolatedFixture.upstream.calls).toHaveLength(2);
});
