import { expect, test } from "vitest";
import { PREMIUM_HOST, STANDARD_HOST } from "../simulator/billing";
import { createMockCatalog, createModelRow, MODELS } from "../simulator/catalog";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { API_FORMATS, OVERSIZED_RESPONSE } from "../support/budget";
import { createMultiPagePdf, createPng } from "../support/sample-files";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const FORMAT_NAMES = Object.keys(API_FORMATS);

/**
 * Runs `action` with `mockResponse` as the simulator's default response, and returns the upstream calls made meanwhile.
 */
async function captureCalls(upstream, mockResponse, action) {
  const callCount = upstream.calls.length;
  upstream.createDefaultResponse = () => mockResponse;
  await action();
  return upstream.calls.slice(callCount);
}

test.for(FORMAT_NAMES)("a PDF in the %s format is priced by its pages, alone and in parallel", async (formatName) => {
  const { client, upstream } = fixture;
  const { path, createBody, createPdfPart } = API_FORMATS[formatName];
  const body = createBody(MODELS.sage, "Summarize", 100, [createPdfPart(createMultiPagePdf(120))]);
  const [smallAgent, defaultAgent] = [
    await createAgentClient(client, { dailyCapUsd: 0.5 }),
    await createAgentClient(client),
  ];
  expect((await smallAgent.sendTurn(body, { path })).text).toContain("daily budget");
  const calls = await captureCalls(upstream, { text: "Done", deltasPerSecond: 5, charactersPerDelta: 1 }, () =>
    Promise.all(Array.from({ length: 30 }, () => defaultAgent.sendTurn(body, { path }))),
  );
  expect(calls.length).toBeGreaterThan(3);
  expect(upstream.getBilledUsd(calls)).toBeLessThanOrEqual(10);
});

test("images are priced by their pixels, OCR by the page, and a PDF given by URL at the full context window", async () => {
  const { client } = fixture;
  const { path, createBody, createImagePart, createPdfPart } = API_FORMATS.chat;
  const agent = await createAgentClient(client, { dailyCapUsd: 0.1 });
  const sendRequest = async (model, parts) =>
    (await agent.sendTurn(createBody(model, "Look", 10, parts), { path })).text;
  const createImageParts = async (sidePx) => Array(20).fill(createImagePart(await createPng(sidePx, sidePx)));
  const remotePdf = { type: "file", file: { filename: "a.pdf", file_data: "https://example.invalid/a.pdf" } };
  expect(await sendRequest(MODELS.horizon, await createImageParts(1900))).toContain("daily budget");
  expect(await sendRequest(MODELS.swift, [createPdfPart(createMultiPagePdf(60))])).toContain("daily budget");
  expect(await sendRequest(MODELS.sage, [remotePdf])).toMatch(/could cost \$0\.75/);
  expect(await sendRequest(MODELS.swift, [remotePdf])).toContain("OCR of a PDF whose pages cannot be counted");
  expect(await sendRequest(MODELS.horizon, await createImageParts(100))).toContain("[DONE]");
});

test("a tool argument that looks like a file part is priced as text", async () => {
  const agent = await createAgentClient(fixture.client, { dailyCapUsd: 0.05 });
  const input = { content: [{ type: "file" }, { type: "video" }] };
  const messages = [
    { role: "user", content: "Go" },
    { role: "assistant", content: [{ type: "tool_use", id: "t1", name: "Write", input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "t1", content: "Written" }] },
  ];
  expect((await agent.sendTurn(buildMessagesRequest("", { messages }))).status).toBe(200);
});

test("the chat cap is enforced with a PDF attachment and with a host priced above the catalog", async () => {
  const { client, upstream } = await createTestFixture();
  await client.updateSettings({ dailyCapUsd: 0.6 });
  upstream.hosts = [PREMIUM_HOST, STANDARD_HOST];
  upstream.createDefaultResponse = () => OVERSIZED_RESPONSE;
  const files = [await client.uploadFile("deck.pdf", createMultiPagePdf(40))];
  await client.sendAndWait("Summarize", { model: MODELS.sage, files });
  expect(upstream.calls).toMatchObject([{ host: STANDARD_HOST }]);
  expect(upstream.getBilledUsd()).toBeLessThanOrEqual(0.6);
});

test("the price ceiling is raised until a host is eligible, within the budget", async () => {
  const { client, upstream } = await createTestFixture();
  await client.updateSettings({ dailyCapUsd: 1 });
  upstream.hosts = [{ ...STANDARD_HOST, collectsData: true }, PREMIUM_HOST];
  upstream.createDefaultResponse = () => OVERSIZED_RESPONSE;
  expect((await client.sendAndWait("Hello", { model: MODELS.sage })).text).toContain("word");
  expect(upstream.getBilledUsd()).toBeLessThanOrEqual(1);

  upstream.hosts = [PREMIUM_HOST];
  const agent = await createAgentClient(client, { dailyCapUsd: 1 });
  const sendTurn = (maxTokens) =>
    agent.sendTurn(buildMessagesRequest("Hello", { model: MODELS.horizon, max_tokens: maxTokens }));
  expect((await sendTurn(40_000)).text).toMatch(/No cheaper host is available.* could cost \$1\.6/);
  expect((await sendTurn(10_000)).status).toBe(200);
  const { turns } = await agent.waitForRecordedTurns(2);
  expect(await (await client.fetch(`/api/xray/turns/${turns[1].id}/raw?part=response`)).text()).toMatch(
    /^event: message_start/,
  );
  // The next request starts from the price ceiling at which a host was found.
  expect(await captureCalls(upstream, { text: "Hi" }, () => sendTurn(10_000))).toMatchObject([{ host: PREMIUM_HOST }]);
});

test.for(FORMAT_NAMES)("a search in the %s format is limited on every model", async (formatName) => {
  const { client, upstream } = fixture;
  const { path, createBody, searchTool } = API_FORMATS[formatName];
  for (const model of [MODELS.sage, MODELS.horizon, MODELS.swift]) {
    const agent = await createAgentClient(client, { dailyCapUsd: 2 });
    const body = { ...createBody(model, "Search", 1000), tools: [searchTool] };
    const [call] = await captureCalls(upstream, { text: "Found", searchCount: 30 }, () =>
      agent.sendTurn(body, { path }),
    );
    expect(call.usage.server_tool_use_details.web_search_requests).toBe(3);
    expect(call.usage.cost).toBeLessThanOrEqual(2);
  }
});

test("fallbacks and one-hour cache writes are priced", async () => {
  const agent = await createAgentClient(fixture.client, { dailyCapUsd: 0.1 });
  const fallbackBody = buildMessagesRequest("Go", {
    model: MODELS.pocket,
    max_tokens: 10_000,
    fallbacks: [{ model: MODELS.sage }],
  });
  expect((await agent.sendTurn(fallbackBody)).text).toContain("daily budget");
  const createCachedBody = (ttl) =>
    buildMessagesRequest("word ".repeat(15_000), { max_tokens: 10, cache_control: { type: "ephemeral", ttl } });
  expect((await agent.sendTurn(createCachedBody("1h"))).text).toContain("daily budget");
  expect((await agent.sendTurn(createCachedBody("5m"))).status).toBe(200);
});

test("an unpriced feature is rejected with its name under a cap, and forwarded without a cap", async () => {
  const { client, upstream } = fixture;
  const [cappedAgent, uncappedAgent] = [
    await createAgentClient(client),
    await createAgentClient(client, { dailyCapUsd: null }),
  ];
  const audioMessages = [
    { role: "user", content: [{ type: "input_audio", input_audio: { data: "AA", format: "wav" } }] },
  ];
  for (const [featureName, bodyFields] of Object.entries({
    priority: { service_tier: "priority" },
    "openrouter:subagent": { tools: [{ type: "openrouter:subagent" }] },
    fusion: { plugins: [{ id: "fusion" }] },
    "no/such": { models: ["no/such"] },
    input_audio: { messages: audioMessages },
  })) {
    const sendRequest = (agent) =>
      agent.sendTurn(buildMessagesRequest("Go", bodyFields), { path: API_FORMATS.chat.path });
    expect(JSON.parse((await sendRequest(cappedAgent)).text).error.message).toContain(`"${featureName}" has no price`);
    expect(await captureCalls(upstream, { text: "Hi" }, () => sendRequest(uncappedAgent))).toHaveLength(1);
  }
});

test("Claude Code's and Codex's requests with their search tools work on expensive models under the default budget", async () => {
  const { client, upstream } = await createTestFixture();
  const limits = { context_length: 1_000_000, max_completion_tokens: 128_000, is_moderated: false };
  const createRow = (id, price, pricing) =>
    createModelRow({
      id,
      name: id,
      contextLength: 1_000_000,
      capabilityFlags: "RVTF",
      price,
      pricing,
      top_provider: limits,
    });
  upstream.catalog = [
    ...createMockCatalog(),
    createRow("a/large", [5, 25], {
      input_cache_write: "0.00000625",
      input_cache_write_1h: "0.00001",
      web_search: "0.01",
    }),
    createRow("b/large", [5, 30], { web_search: "0.01" }),
  ];
  await client.fetchJson("/api/models/sync", { method: "POST" });
  const agent = await createAgentClient(client);
  const { messages, responses } = API_FORMATS;
  const searchBody = { ...messages.createBody("a/large", "Search", 128_000), tools: [messages.searchTool] };
  const [claudeCall] = await captureCalls(upstream, { text: "Found" }, () => agent.sendTurn(searchBody));
  expect(claudeCall.body).toMatchObject({ max_tokens: 128_000, tools: [{ type: "web_search_20250305" }] });

  // Codex sets no output limit and includes the search tool in every turn. Each of these requests costs about $0.40.
  const tools = [{ type: "function", name: "shell", parameters: { type: "object" } }, responses.searchTool];
  const codexBody = { ...responses.createBody("b/large", "word ".repeat(60_000)), tools };
  const codexCalls = await captureCalls(upstream, { text: "Done" }, async () => {
    while ((await agent.sendTurn(codexBody, { path: responses.path })).status === 200);
  });
  expect(codexCalls[0].body.tools[1]).toMatchObject({ type: "web_search", engine: "exa", max_uses: 3 });
  expect(codexCalls[0].body.max_output_tokens).toBeGreaterThan(32_000);
  expect(upstream.getBilledUsd()).toBeGreaterThan(9);
  expect(upstream.getBilledUsd()).toBeLessThanOrEqual(10);
});

test.for(FORMAT_NAMES)(
  "a %s request without a cache marker gets one if the model requires explicit caching",
  async (formatName) => {
    const { client, upstream } = fixture;
    const { path, createBody } = API_FORMATS[formatName];
    const agent = await createAgentClient(client);
    const sendRequest = (model, bodyFields = {}) =>
      captureCalls(upstream, { text: "Hi" }, () =>
        agent.sendTurn({ ...createBody(model, "word ".repeat(3000), 100), ...bodyFields }, { path }),
      );
    await sendRequest(MODELS.sage);
    const [secondCall] = await sendRequest(MODELS.sage);
    expect(secondCall.usage.prompt_tokens_details.cached_tokens).toBeGreaterThan(3000);
    expect((await sendRequest(MODELS.swift))[0].body.cache_control).toBeUndefined();
    const clientCacheMarker = { cache_control: { type: "ephemeral", ttl: "1h" } };
    expect((await sendRequest(MODELS.sage, clientCacheMarker))[0].body).toMatchObject(clientCacheMarker);
  },
);

test("a request that sets cache breakpoints gets no additional marker", async () => {
  const { client, upstream } = fixture;
  const systemBlocks = [{ type: "text", text: "Be brief.", cache_control: { type: "ephemeral" } }];
  const agent = await createAgentClient(client);
  const [call] = await captureCalls(upstream, { text: "Hi" }, () =>
    agent.sendTurn(buildMessagesRequest("Go", { system: systemBlocks })),
  );
  expect(call.body.cache_control).toBeUndefined();
});

test("under a budget, a request without an output limit is sent with the reserved limit", async () => {
  const { client, upstream } = fixture;
  const agent = await createAgentClient(client);
  // A property named `cache_control` in a tool's schema is not a cache marker.
  const parameters = { type: "object", properties: { cache_control: { type: "string" } } };
  const tools = [{ type: "function", function: { name: "fetch", parameters } }];
  const body = { model: MODELS.sage, messages: [{ role: "user", content: "Hello" }], tools };
  const [call] = await captureCalls(upstream, { text: "Hi" }, () =>
    agent.sendTurn(body, { path: API_FORMATS.chat.path }),
  );
  expect(call.body.max_tokens ?? call.body.max_completion_tokens).toBe(64_000);
  expect(call.body.cache_control).toEqual({ type: "ephemeral" });
});
