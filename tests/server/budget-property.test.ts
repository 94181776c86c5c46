import * as fc from "fast-check";
import { expect, test } from "vitest";
import { PREMIUM_HOST, STANDARD_HOST } from "../simulator/billing";
import { MODELS } from "../simulator/catalog";
import { createAgentClient } from "../support/agent-client";
import {
  advanceClock,
  API_FORMATS,
  CLOCK_ENV,
  OVERSIZED_RESPONSE,
  findEarlyMorningTimeZone,
  MINUTE_MS,
  waitUntilIdle,
} from "../support/budget";
import { EventStreamReader, buildChatRequest } from "../support/api-client";
import { createMultiPagePdf, createPng } from "../support/sample-files";
import { createTestFixture } from "../support/test-fixture";

const RUN_COUNT = Number(process.env.RUNS ?? 20);
const TOLERANCE_USD = 1e-5;

const HOST_LISTS = [
  [STANDARD_HOST],
  [PREMIUM_HOST, STANDARD_HOST],
  [{ name: "Regional", priceFactor: 1.2 }, STANDARD_HOST],
  [PREMIUM_HOST],
  [{ ...STANDARD_HOST, collectsData: true }, PREMIUM_HOST],
];
const MOCK_RESPONSES_BY_OUTCOME = {
  completed: {},
  completedWithoutCost: { omitCost: true },
  completedWithByok: { byok: true },
  stoppedBeforeHeaders: { pauseAt: "headers" },
  stoppedWhileStreaming: { pauseAt: "text", text: "Some", remainingText: OVERSIZED_RESPONSE.text },
  gatewayTimeout: { errorResponse: { status: 504, body: "<html>Gateway timeout</html>" } },
  noResponse: { streamFailure: "no-response" },
  brokenStream: { streamFailure: "socket-reset" },
};

const requestArbitrary = fc.record({
  /** "app" sends a chat request. The other values are the API formats of agent requests. */
  client: fc.constantFrom("app", "app", ...Object.keys(API_FORMATS)),
  /** Index of the agent token. Token 2 has no cap and uses the chat budget. */
  tokenIndex: fc.nat(2),
  model: fc.constantFrom(MODELS.sage, MODELS.horizon, MODELS.swift, MODELS.router),
  maxTokens: fc.constantFrom(300, 4000, 16_000, undefined),
  attachment: fc.constantFrom("none", "none", "pdf", "images"),
  searches: fc.boolean(),
  hostListIndex: fc.nat(HOST_LISTS.length - 1),
  outcome: fc.constantFrom(...Object.keys(MOCK_RESPONSES_BY_OUTCOME)),
  billInFull: fc.boolean(),
});
const scenarioArbitrary = fc.record({
  capsUsd: fc.array(fc.constantFrom(0.05, 0.3, 1, 3), { minLength: 3, maxLength: 3 }),
  billsArrive: fc.boolean(),
  externalUsd: fc.constantFrom(0, 0, 0.2),
  batches: fc.array(
    fc.record({
      requests: fc.array(requestArbitrary, { minLength: 3, maxLength: 8 }),
      pauseMinutes: fc.constantFrom(0, 1, 4, 20),
    }),
    { minLength: 2, maxLength: 4 },
  ),
});

async function createFixture() {
  const baseFixture = await createTestFixture(CLOCK_ENV);
  const { client, upstream, server } = baseFixture;
  await client.updateSettings({ timeZone: findEarlyMorningTimeZone(), autoSummaries: false });
  const [pdf, png] = [createMultiPagePdf(40), await createPng(1900, 1900)];
  const uploads = {
    none: [],
    pdf: [await client.uploadFile("a.pdf", pdf)],
    images: [await client.uploadFile("a.png", png)],
  };
  // The server includes OpenRouter's BYOK fee in cost limits only after the API key's usage shows a BYOK request.
  void upstream.enqueueResponse({ byok: true });
  await client.sendAndWait("With a provider key");
  await advanceClock(server, 24 * 60 * MINUTE_MS);
  await expect.poll(() => server.runSql("select 1 from key_usage_snapshots where usage_usd > 0")).toHaveLength(1);
  return { ...baseFixture, pdf, png, uploads };
}

/** Starts `request`. Once it is admitted or rejected, resolves with a `completion` promise and a `stop` function. */
async function startRequest({ client: apiClient, pdf, png, uploads }, agents, request, prompt) {
  const { client, model, attachment, searches: usesSearch, maxTokens } = request;
  if (client === "app") {
    const body = buildChatRequest(prompt, {
      model,
      files: uploads[attachment],
      webSearch: usesSearch,
      options: { maxTokens },
    });
    const response = await apiClient.fetch("/api/chat", { body });
    if (!response.ok) return { completion: response.text(), stop() {} };
    const answer = new EventStreamReader(response);
    await answer.waitUntil(({ events }) => events.length > 0);
    return { completion: answer.waitForEnd(), stop: () => apiClient.cancelGeneration(answer.id) };
  }
  const format = API_FORMATS[client];
  const parts = { none: [], pdf: [format.createPdfPart(pdf)], images: Array(6).fill(format.createImagePart(png)) };
  const body = format.createBody(model, prompt, maxTokens, parts[attachment]);
  const abortController = new AbortController();
  const completion = agents[request.tokenIndex]
    .sendTurn(
      { ...body, tools: usesSearch ? [format.searchTool] : undefined },
      { path: format.path, signal: abortController.signal },
    )
    // Aborted and interrupted responses are expected here.
    .catch(() => {});
  return { completion, stop: () => abortController.abort() };
}

test("spending never exceeds a cap, and after five minutes only unexplained usage is still reserved", async () => {
  const fixture = await createFixture();
  const { client, upstream, server } = fixture;
  const mockResponses = new Map();
  upstream.createDefaultResponse = (prompt) => mockResponses.get(/Request \d+/.exec(prompt)[0])();
  const coverage = { rejectedCount: 0, billedCount: 0, estimatedCount: 0 };

  const checkScenario = async ({ capsUsd, billsArrive: areCostsReported, externalUsd, batches }) => {
    const firstCallIndex = upstream.calls.length;
    const [{ lastId }] = server.runSql("select coalesce(max(id), 0) lastId from generation_usage");
    await client.updateSettings({ dailyCapUsd: capsUsd[2] });
    const agents = await Promise.all(
      [capsUsd[0], capsUsd[1], null].map((dailyCapUsd) => createAgentClient(client, { dailyCapUsd })),
    );
    upstream.costReportDelayMs = areCostsReported ? 0 : Infinity;
    const budgetIndexes = new Map();

    const runRequest = async (request) => {
      const prompt = `Request ${mockResponses.size}`;
      budgetIndexes.set(prompt, request.client === "app" ? 2 : request.tokenIndex);
      const mockResponse = {
        ...OVERSIZED_RESPONSE,
        ...MOCK_RESPONSES_BY_OUTCOME[request.outcome],
        hosts: HOST_LISTS[request.hostListIndex],
        searchCount: 30,
        billInFull: request.billInFull,
      };
      mockResponses.set(prompt, () => mockResponse);
      const { completion, stop } = await startRequest(fixture, agents, request, prompt);
      const state = { hasEnded: false };
      void completion.then(() => Object.assign(state, { hasEnded: true }));
      const isPaused = () =>
        upstream.calls
          .slice(firstCallIndex)
          .some((call) => call.prompt.includes(prompt) && !call.endedAt && mockResponse.pauseAt);
      await expect.poll(() => state.hasEnded || isPaused(), { interval: 5 }).toBe(true);
      if (!state.hasEnded) await stop();
      await completion;
    };
    for (const { requests, pauseMinutes } of batches) {
      await Promise.all(requests.map(runRequest));
      await waitUntilIdle(server);
      await expect.poll(() => upstream.calls.every(({ endedAt }) => endedAt)).toBe(true);
      upstream.addExternalUsage(externalUsd);
      await advanceClock(server, pauseMinutes * MINUTE_MS);
    }

    const calls = upstream.calls.slice(firstCallIndex);
    for (const [budgetIndex, capUsd] of capsUsd.entries()) {
      const budgetCalls = calls.filter(
        ({ prompt }) => budgetIndexes.get(/Request \d+/.exec(prompt)[0]) === budgetIndex,
      );
      expect(upstream.getBilledUsd(budgetCalls)).toBeLessThanOrEqual(capUsd);
    }

    await advanceClock(server, Math.max(0, 5 - batches.at(-1).pauseMinutes) * MINUTE_MS);
    const billedUsd = upstream.getBilledUsd(calls);
    const keyUsageUsd = billedUsd + externalUsd * batches.length;
    const findViolations = async () => {
      const reservations = await client.fetchJson("/api/usage/reservations");
      const [ledger] = server.runSql(
        `select total(reported_cost_usd) reportedUsd, total(coalesce(reported_cost_usd, estimated_cost_usd)) spentUsd,
          total(estimated_cost_usd) filter (where reported_cost_usd is null and upstream_id is null) unidentifiedUsd,
          count(*) filter (where coalesce(reported_cost_usd, estimated_cost_usd) is null and upstream_id is null) unknownCount
        from generation_usage where id > ?`,
        lastId,
      );
      const unexplainedUsd = keyUsageUsd - ledger.reportedUsd + TOLERANCE_USD;
      const reservedUsd = reservations.reduce((sum, { usd }) => sum + usd, 0);
      return Object.entries({
        hasExcessReservation: reservations.some(({ usd, state }) => usd > unexplainedUsd || state !== "unresolved"),
        hasExcessEstimate: ledger.unidentifiedUsd > unexplainedUsd,
        hasUnrecordedUsage: ledger.spentUsd + reservedUsd < billedUsd - TOLERANCE_USD,
        hasUnknownCost: ledger.unknownCount > 0,
      }).flatMap(([name, isViolated]) =>
        isViolated ? { name, ledger, reservations, billedUsd, keyUsd: keyUsageUsd } : [],
      );
    };
    await expect.poll(findViolations).toEqual([]);

    coverage.billedCount += calls.filter(({ usage }) => usage).length;
    coverage.rejectedCount += [...budgetIndexes.keys()].filter(
      (text) => !calls.some(({ prompt }) => prompt.includes(text)),
    ).length;
    coverage.estimatedCount += calls.filter(({ usage, accepted }) => usage && !accepted).length;
    // The next scenario starts on the next day, with every cost reconciled and a new baseline.
    upstream.costReportDelayMs = 0;
    await advanceClock(server, 24 * 60 * MINUTE_MS);
    await expect.poll(() => server.runSql("select 1 from generation_usage where settle_at is not null")).toEqual([]);
    await advanceClock(server, MINUTE_MS);
    expect(server.runSql("select 1 from reservations where not final")).toEqual([]);
  };

  await fc.assert(fc.asyncProperty(scenarioArbitrary, checkScenario), { numRuns: RUN_COUNT, endOnFailure: true });
  for (const count of Object.values(coverage)) expect(count).toBeGreaterThan(RUN_COUNT / 2);
});
