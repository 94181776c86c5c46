import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const listLedgerCosts = (answer) =>
  fixture.server.runSql("select reported_cost_usd cost from generation_usage where generation_id = ?", answer.id);

test.concurrent.for([
  ["error-chunk", "PROVIDER_UNAVAILABLE"],
  ["error-without-choices", "PROVIDER_UNAVAILABLE"],
  ["bare-error", "PROVIDER_UNAVAILABLE"],
  ["error-after-length", "PROVIDER_UNAVAILABLE"],
  ["finish-error", "PROVIDER_UNAVAILABLE"],
  ["early-end", "NETWORK_ERROR"],
  ["socket-reset", "NETWORK_ERROR"],
  ["content-filter", "CONTENT_REJECTED"],
  ["json-choice-error", "PROVIDER_UNAVAILABLE"],
  ["json-error", "PROVIDER_UNAVAILABLE"],
])(
  "%s under status 200 keeps the text, is not retried, and is reconciled to the reported cost",
  async ([scenarioName, code], { expect }) => {
    const { client, upstream } = fixture;
    const text = scenarioName === "json-error" ? "" : "Part of it";
    void upstream.enqueueResponse({ text, streamFailure: scenarioName }, scenarioName);
    const answer = await client.sendAndWait(scenarioName);
    expect(answer.lastEvent).toMatchObject({
      type: "generation.error",
      code,
      message: expect.any(String),
      retryable: code !== "CONTENT_REJECTED",
    });
    const usd = upstream.getBilledUsd(upstream.findCalls(scenarioName));
    await expect
      .poll(() => client.fetchMessage(answer))
      .toMatchObject({ text, generation: { status: "failed", cost: { confidence: "reported", usd } } });
    expect(upstream.findCalls(scenarioName)).toHaveLength(1);
  },
);

test.concurrent.for([
  ["bad-key", "AUTHENTICATION_ERROR", 1],
  ["no-credits", "INSUFFICIENT_CREDITS", 1],
  ["key-limit", "INSUFFICIENT_CREDITS", 1],
  ["moderation", "CONTENT_REJECTED", 1],
  ["retired", "MODEL_UNAVAILABLE", 1],
  ["free-daily", "RATE_LIMIT", 1],
  ["host-error", "INVALID_REQUEST", 1],
  ["rate-limit", "RATE_LIMIT", 3],
  ["overloaded", "PROVIDER_UNAVAILABLE", 3],
  ["cdn-502", "PROVIDER_UNAVAILABLE", 3],
])(
  "an HTTP error (%s) gives %s after %i attempts, each in the ledger at no cost",
  async ([scenarioName, code, attemptCount], { expect }) => {
    for (let index = 0; index < 5; index++)
      void fixture.upstream.enqueueResponse({ errorResponse: scenarioName }, scenarioName);
    const answer = await fixture.client.sendAndWait(scenarioName);
    expect(answer.lastEvent).toMatchObject({ type: "generation.error", code });
    expect(JSON.stringify(answer.events)).not.toMatch(/user_simulated|acct_private|flagged words|<html>/);
    expect(fixture.upstream.findCalls(scenarioName)).toHaveLength(attemptCount);
    expect(listLedgerCosts(answer)).toEqual(Array(attemptCount).fill({ cost: 0 }));
  },
);

test.for([{ streamFailure: "no-response" }, { errorResponse: "cdn-524" }])(
  "%o may have been billed, so it is not retried and its cost is unknown",
  async (mockResponse) => {
    void fixture.upstream.enqueueResponse(mockResponse);
    const answer = await fixture.client.sendAndWait("Lost");
    expect(answer.lastEvent).toMatchObject({ retryable: true, generation: { cost: { confidence: "unknown" } } });
    expect(listLedgerCosts(answer)).toHaveLength(1);
  },
);

test("a transient HTTP error is retried after upstream's Retry-After delay", async () => {
  void fixture.upstream.enqueueResponse({ errorResponse: "overloaded" });
  expect((await fixture.client.sendAndWait("Passing")).text).toBe("You said: Passing");
  const [rejectedCall, successfulCall] = fixture.upstream.findCalls("Passing");
  expect(successfulCall.startedAt - rejectedCall.startedAt).toBeGreaterThanOrEqual(990);
});

test("cancelling a generation aborts the backoff between attempts", async () => {
  const pendingCall = fixture.upstream.enqueueResponse({
    errorResponse: { status: 429, body: {}, headers: { "retry-after": "9" } },
  });
  const answer = await fixture.client.send("Waiting");
  await pendingCall;
  await expect.poll(() => listLedgerCosts(answer)).toEqual([{ cost: 0 }]);
  await fixture.client.cancelGeneration(answer.id);
  expect((await fixture.client.fetchMessage(answer)).generation.status).toBe("cancelled");
  expect(fixture.upstream.findCalls("Waiting")).toHaveLength(1);
});

test("the message nested in a host's error is shown", async () => {
  void fixture.upstream.enqueueResponse({ errorResponse: "host-error" });
  expect((await fixture.client.sendAndWait("Cause")).lastEvent.message).toContain(
    "SimCloud said: messages: roles must alternate",
  );
});

test("a low credit balance lowers max_tokens once", async () => {
  fixture.upstream.balanceUsd = 0.002;
  const answer = await fixture.client.sendAndWait("Small balance");
  fixture.upstream.balanceUsd = Infinity;
  expect(answer.lastEvent.generation.status).toBe("completed");
  expect(fixture.upstream.findCalls("Small balance").map(({ body }) => body.max_tokens)).toEqual([16_384, 1000]);
});

test("a model whose hosts all retain prompts fails with a data policy error, and allowing data collection affects only that model", async () => {
  const { client, upstream } = fixture;
  const rejectedAnswer = await client.sendAndWait("Private", { model: MODELS.keeper });
  expect(rejectedAnswer.lastEvent).toMatchObject({ code: "MODEL_UNAVAILABLE", remedy: "allow-data-collection" });
  await client.fetchJson("/api/models/marks", {
    method: "PATCH",
    body: { modelId: MODELS.keeper, allowDataCollection: true },
  });
  expect((await client.regenerate(rejectedAnswer)).lastEvent.generation.status).toBe("completed");
  await client.regenerate(rejectedAnswer, MODELS.swift);
  expect(upstream.findCalls("Private").map(({ body }) => body.provider.data_collection)).toEqual([
    "deny",
    "allow",
    "deny",
  ]);
});

test("a truncated answer has the finish reason length, and a BYOK cost includes the fee and the upstream cost", async () => {
  const pendingCall = fixture.upstream.enqueueResponse({ text: "Cut", finishReason: "length", byok: true });
  const { lastEvent } = await fixture.client.sendAndWait("Long");
  const { usage } = await pendingCall;
  expect(lastEvent).toMatchObject({
    finishReason: "length",
    generation: { cost: { usd: usage.cost + usage.cost_details.upstream_inference_cost } },
  });
});
