import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createErrorResponse } from "../simulator/failures";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { buildChatRequest } from "../support/api-client";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

const createHostErrorResponse = (status, message) =>
  createErrorResponse(status, "Provider returned error", {
    metadata: { raw: JSON.stringify({ error: { message }, account: "acct_private" }), provider_name: "SimCloud" },
  });

test("after data collection is allowed, a data policy error refers to the account settings and has the pick-model remedy", async () => {
  const { client, upstream } = fixture;
  const body = { modelId: MODELS.keeper, allowDataCollection: true };
  await client.fetchJson("/api/models/marks", { method: "PATCH", body });
  void upstream.enqueueResponse({ errorResponse: "data-policy" });
  expect((await client.sendAndWait("Allowed", { model: MODELS.keeper })).lastEvent).toMatchObject({
    remedy: "pick-model",
    message: expect.stringContaining("openrouter.ai/settings/privacy"),
  });
});

test.for([
  [createHostErrorResponse(400, "prompt is too long: 9 tokens > 8 maximum"), 400, /prompt is too long: 9 tokens > 8/],
  [
    createHostErrorResponse(413, "Input is too long for requested model."),
    400,
    /prompt is too long.*Input is too long/,
  ],
  [
    createErrorResponse(400, "This endpoint's maximum context length is 8 tokens."),
    400,
    /prompt is too long.*8 tokens/,
  ],
  [createHostErrorResponse(400, "tools.0: bad schema"), 400, /SimCloud.*tools\.0: bad schema/],
  ["bad-key", 403, /OPENROUTER_API_KEY/],
])("an agent's error response includes the cause of upstream error %#", async ([errorResponse, status, message]) => {
  const agent = await createAgentClient(fixture.client, { name: randomUUID() });
  void fixture.upstream.enqueueResponse({ errorResponse });
  const response = await agent.sendTurn(buildMessagesRequest("Hi"));
  expect(response).toMatchObject({ status, text: expect.stringMatching(message) });
  expect(response.text).not.toContain("acct_private");
});

test.for([
  ["/api/tokens", { name: " " }, "name: must not be empty."],
  ["/api/tokens", {}, "name: is required."],
  ["/api/tokens", { name: "a", dailyCapUsd: -1 }, "dailyCapUsd: must be at least 0."],
  ["/api/tokens", { name: 7 }, "name: must be text."],
  ["/api/tokens", [], "input: must be an object."],
  ["/api/chat/compare", buildChatRequest("Hi", { answers: [] }), "answers: must have at least 2 items."],
  ["/api/usage?range=year", undefined, "range: must be today, 7d, 30d, or all."],
])("invalid input to %s returns a readable validation message: %j", async ([path, body, message]) => {
  expect(await fixture.client.fetchError(path, { body })).toMatchObject({ status: 400, message });
});

test("a failed connection names the socket's error, and the log has its cause without the prompt", async () => {
  const { client, server, upstream } = await createTestFixture();
  await client.sendAndWait("Load the catalog");
  await upstream.stop();
  await client.fetch("/api/usage/key");
  expect((await client.sendAndWait("A private prompt")).lastEvent.message).toContain("ECONNREFUSED");
  await expect.poll(() => server.output).toMatch(/"code":"ECONNREFUSED".*upstream request failed/);
  expect(server.output).toMatch(/"code":"NETWORK_ERROR".*"cause":\{"type":"Error","code":"ECONN/);
  expect(server.output).not.toContain("private prompt");
});
