import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { get, request } from "node:http";
import { join } from "node:path";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { allowContractViolations } from "../support/openrouter-contract";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const MOCK_RESPONSE = {
  text: "Let me look at the sky, café in hand.",
  toolCall: { name: "weather", input: { city: "Québec" } },
};
const API_PATHS = ["/v1/messages", "/v1/responses", "/v1/chat/completions"];

test("the vendor SDKs stream text and a tool call, and the ledger total equals the billed cost", async () => {
  const { client, upstream, server } = await createTestFixture();
  const { token: apiKey } = await createAgentClient(client);
  upstream.createDefaultResponse = () => MOCK_RESPONSE;
  const [model, messages, parameters] = [MODELS.sage, [{ role: "user", content: "Weather?" }], { type: "object" }];

  const anthropic = new Anthropic({ apiKey, baseURL: server.url });
  const requestBody = { model, messages, max_tokens: 500, tools: [{ name: "weather", input_schema: parameters }] };
  for (const message of [
    await anthropic.messages.stream(requestBody).finalMessage(),
    await anthropic.messages.create(requestBody),
  ])
    expect(message.content).toMatchObject([{ text: MOCK_RESPONSE.text }, MOCK_RESPONSE.toolCall]);
  expect((await anthropic.messages.countTokens({ model, messages })).input_tokens).toBeGreaterThan(2);

  const openai = new OpenAI({ apiKey, baseURL: `${server.url}/v1` });
  const expectedToolCall = { name: "weather", arguments: '{"city":"Québec"}' };
  const completion = await openai.chat.completions
    .stream({ model, messages, tools: [{ type: "function", function: { name: "weather", parameters } }] })
    .finalChatCompletion();
  expect(completion.choices[0].message).toMatchObject({
    content: MOCK_RESPONSE.text,
    tool_calls: [{ function: expectedToolCall }],
  });
  const response = await openai.responses
    .stream({ model, input: "Weather?", tools: [{ type: "function", name: "weather", parameters }] })
    .finalResponse();
  expect(response.output).toMatchObject([{ content: [{ text: MOCK_RESPONSE.text }] }, expectedToolCall]);
  for (const sdkClient of [openai, anthropic])
    expect((await sdkClient.models.list()).data.map(({ id }) => id)).toContain(model);

  await expect
    .poll(() => client.fetchJson("/api/usage?range=all"))
    .toMatchObject({ requests: 4, estimatedUsd: 0, costUsd: expect.closeTo(upstream.getBilledUsd(), 9) });
});

test("only the credential, an aliased model and the routing limits change, and the reply is not buffered", async () => {
  allowContractViolations(/\.(seed|x): unknown field/);
  const { client, upstream } = fixture;
  await client.updateSettings({ aliases: [{ id: crypto.randomUUID(), name: "Haiku", modelId: MODELS.swift }] });
  const agent = await createAgentClient(client);
  const buildBody = (model, extraMembers) =>
    `{ "seed": 12345678901234567890,"model":"${model}", "stream":true,\n"messages":[{"role":"user","content":"caf\\u00e9 \\"model\\": é"}], "x": 1.0${extraMembers}}`;
  const callPromise = upstream.enqueueResponse({ text: "Early words", pauseAt: "text" });
  const response = await agent.post(buildBody("claude-haiku-5-5", ""), {
    headers: { "x-api-key": "the-vendors-key", "anthropic-beta": "a,b", cookie: client.cookie },
  });
  const call = await callPromise;
  expect(call.raw).toBe(
    buildBody(
      MODELS.swift,
      ',"provider":{"data_collection":"deny","max_price":{"prompt":"1","completion":"8"}},"max_tokens":64000',
    ),
  );
  expect([call.url, call.headers]).toMatchObject([
    expect.stringMatching(/messages\?beta=true$/),
    { authorization: `Bearer ${SIMULATOR_KEY}`, "anthropic-beta": "a,b", "anthropic-version": "2023-06-01" },
  ]);
  expect(JSON.stringify(call.headers)).not.toMatch(/vendors-key|spchat_/);

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = ""; !text.includes("Early words");) text += (await reader.read()).value;
  await reader.cancel();
  expect((await call.closed).aborted).toBe(true);
  expect((await agent.waitForRecordedTurns(1)).turns).toMatchObject([{ status: "cut", modelId: MODELS.swift }]);
  expect((await client.sendAndWait("In the chat too", { model: "haiku" })).events[0].model).toBe(MODELS.swift);
});

test("a token authenticates only /v1, a cookie does not, and revoking a token aborts its requests", async () => {
  const { client, server, upstream } = fixture;
  const { stdout } = await server.runCli(["token", "create", "laptop"]);
  const headers = { authorization: `Bearer ${stdout.trim()}` };
  expect((await fetch(`${server.url}/v1/models`, { headers })).status).toBe(200);
  expect((await fetch(`${server.url}/api/models`, { headers })).status).toBe(401);
  // Uses `node:http`, because `fetch` would normalize the ".." segment.
  const [traversalResponse] = await once(get(server.url, { path: "/v1/../api/models", headers }), "response");
  expect(traversalResponse.resume().statusCode).toBe(404);
  for (const path of API_PATHS)
    expect((await client.fetch(path, { body: buildMessagesRequest("By cookie") })).status).toBe(401);
  expect(JSON.stringify(server.runSql("select * from agent_tokens"))).not.toContain(stdout.trim().slice(8));
  await server.runCli(["token", "revoke", "laptop"]);
  expect((await fetch(`${server.url}/v1/models`, { headers })).status).toBe(401);

  const agent = await createAgentClient(client);
  const callPromise = upstream.enqueueResponse({ text: "On and on", pauseAt: "text" });
  await agent.post(buildMessagesRequest("Revoke me"));
  await client.fetchJson(`/api/tokens/${agent.id}`, { method: "DELETE" });
  expect((await (await callPromise).closed).aborted).toBe(true);
});

test("a rejected request gets its API's error shape and a non-retryable status, and is not forwarded", async () => {
  const { client, upstream, server } = fixture;
  const [agent, lowBudgetAgent] = [
    await createAgentClient(client),
    await createAgentClient(client, { dailyCapUsd: 0.001 }),
  ];
  const initialCallCount = upstream.calls.length;
  for (const [path, status] of [
    [API_PATHS[0], 403],
    [API_PATHS[1], 400],
    [API_PATHS[2], 400],
  ]) {
    for (const [requestingAgent, body, expectedStatus, expectedMessage] of [
      [lowBudgetAgent, buildMessagesRequest("Dear"), status, /daily budget/],
      ...[{ models: [MODELS.sage] }, { plugins: [{ id: "web" }] }].map((overrides) => [
        lowBudgetAgent,
        buildMessagesRequest("Free?", { model: MODELS.keeper, ...overrides }),
        status,
        /daily budget/,
      ]),
      [agent, buildMessagesRequest("Who?", { model: "no/such" }), status, /not in the catalog/],
      ...["", null, undefined].map((model) => [agent, buildMessagesRequest("Who?", { model }), 400, /names no model/]),
      ...["[]", "{oops", "", `{"model":"a","\\u006dodel":"${MODELS.sage}"}`].map((body) => [
        agent,
        body,
        400,
        /JSON object/,
      ]),
    ]) {
      const response = await requestingAgent.sendTurn(body, { path });
      expect([response.status, response.headers.get("x-should-retry"), JSON.parse(response.text)]).toMatchObject([
        expectedStatus,
        "false",
        {
          ...(path === API_PATHS[0] && { type: "error" }),
          error: { type: expect.any(String), message: expect.stringMatching(expectedMessage) },
        },
      ]);
    }
  }
  const oversizedRequest = {
    port: server.env.PORT,
    host: "127.0.0.1",
    path: API_PATHS[0],
    method: "POST",
    headers: { "x-api-key": agent.token, "content-length": 50_000_001 },
  };
  const oversizedResponse = await new Promise((resolve) =>
    request(oversizedRequest, resolve)
      .on("error", () => {})
      .write("{"),
  );
  expect(oversizedResponse.destroy().statusCode).toBe(413);
  expect(upstream.calls).toHaveLength(initialCallCount);

  for (const [errorName, status] of [
    ["bad-key", 403],
    ["rate-limit", 429],
  ]) {
    void upstream.enqueueResponse({ errorResponse: errorName });
    expect((await agent.sendTurn(buildMessagesRequest(errorName))).status).toBe(status);
  }
});

test("a token's budget is enforced across concurrent requests, independently of the chat budget", async () => {
  const { client, upstream } = await createTestFixture();
  await client.updateSettings({ dailyCapUsd: 0.01 });
  const [agent, sharedBudgetAgent] = [
    await createAgentClient(client, { dailyCapUsd: 0.05 }),
    await createAgentClient(client, { dailyCapUsd: null }),
  ];
  upstream.createDefaultResponse = () => ({ text: "word".repeat(1000), charactersPerDelta: 4000, pauseAt: "text" });
  const responses = await Promise.all(Array.from({ length: 8 }, () => agent.post(buildMessagesRequest("Go"))));
  expect(responses.filter(({ ok }) => ok)).toHaveLength(3);
  for (const call of upstream.calls) call.release();
  await Promise.all(responses.map((response) => response.text()));
  await expect
    .poll(async () => (await client.fetchJson("/api/workspace")).budget)
    .toMatchObject({ day: { spend: { usd: 0 } }, agentsThisMonth: { usd: expect.closeTo(0.045, 2) } });
  expect((await sharedBudgetAgent.sendTurn(buildMessagesRequest("Go"))).text).toMatch(/Today's budget/);
  upstream.createDefaultResponse = () => ({ text: "Still here" });
  expect((await client.sendAndWait("Hello")).text).toBe("Still here");
});

test("no credential is relayed or recorded, even when it is in a body", async () => {
  const { client, upstream, server } = fixture;
  const agent = await createAgentClient(client);
  void upstream.enqueueResponse({ text: `Key: ${SIMULATOR_KEY}`, charactersPerDelta: 500 });
  const { text } = await agent.sendTurn(buildMessagesRequest(`My token is ${agent.token}`));
  const { thread } = await agent.waitForRecordedTurns(1);
  const exportedText = await (await client.fetch(`/api/xray/threads/${thread.id}/export`)).text();
  expect(exportedText).toContain("My token is spchat_[redacted]");
  const databaseContents = readdirSync(server.dataDir)
    .filter((name) => name.includes(".db"))
    .map((name) => readFileSync(join(server.dataDir, name), "latin1"));
  for (const content of [text, exportedText, server.output, ...databaseContents])
    for (const secret of [agent.token, SIMULATOR_KEY]) expect(content.includes(secret.slice(9))).toBe(false);
});
