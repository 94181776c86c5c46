import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { STREAM_FAILURES } from "../simulator/failures";
import { createAgentClient } from "../support/agent-client";
import { buildChatRequest } from "../support/api-client";
import { createSeededRandom } from "../support/random";
import { withServices } from "../support/seed";
import { createTestFixture } from "../support/test-fixture";

test(
  "over 1,000 random generations the reconciled ledger equals the billed total, and requests without an upstream id have an unknown cost",
  { timeout: 240_000 },
  async () => {
    const { client, upstream, server } = await createTestFixture();
    await client.updateSettings({ autoTitles: true });
    const getRandomInteger = createSeededRandom(4);
    const pickRandom = (items) => items[getRandomInteger(items.length)];
    const deleteConversation = (answer) =>
      client.fetchJson(`/api/conversations/${answer.request.conversationId}`, { method: "DELETE" });
    const startGeneration = async (text, mockResponse, model) => {
      const pendingCall = upstream.enqueueResponse(mockResponse, text);
      const answer = await client.send(text, { model });
      await (mockResponse.pauseAt === "headers" ? pendingCall : answer.waitForText("Some"));
      return answer;
    };
    const scenarios = [
      (text, model) =>
        startGeneration(
          text,
          { text: "Some words", byok: !getRandomInteger(3), omitCost: !getRandomInteger(3) },
          model,
        ),
      (text, model) =>
        startGeneration(text, { text: "Some words", streamFailure: pickRandom(Object.keys(STREAM_FAILURES)) }, model),
      async (text, model) =>
        client.regenerate(
          await (await startGeneration(text, { text: "Some", streamFailure: "early-end" }, model)).waitForEnd(),
        ),
      (text, model) => {
        void upstream.enqueueResponse({ errorResponse: pickRandom(["rate-limit", "no-credits"]) }, text);
        return client.send(text, { model });
      },
      (text, model) =>
        startGeneration(text, { text: "Some", pauseAt: "text" }, model).then(async (answer) => {
          await client.cancelGeneration(answer.id);
          return answer;
        }),
      (text, model) =>
        startGeneration(text, { text: "Some", pauseAt: "text" }, model).then(async (answer) => {
          await deleteConversation(answer);
          return answer;
        }),
      (text, model) =>
        startGeneration(text, { pauseAt: "headers" }, model).then(async (answer) => {
          await client.cancelGeneration(answer.id);
          return answer;
        }),
    ];
    let generationCount = 0;
    const runWorker = async () => {
      while (generationCount < 1000)
        await (
          await pickRandom(scenarios)(
            `Prompt ${generationCount++} ${"word ".repeat(getRandomInteger(300))}`,
            pickRandom([MODELS.sage, MODELS.swift, MODELS.horizon, MODELS.router]),
          )
        ).waitForEnd();
    };
    await Promise.all(Array.from({ length: 25 }, runWorker));

    await expect
      .poll(
        () => server.runSql("select 1 from generation_usage where settle_at is not null or ended_at is null limit 1"),
        { timeout: 90_000, interval: 500 },
      )
      .toEqual([]);
    const report = await client.fetchJson("/api/usage?range=all");
    expect(Math.abs(report.costUsd - upstream.getBilledUsd())).toBeLessThan(1e-6);
    const acceptedCalls = upstream.calls.filter(({ errorResponse }) => !errorResponse);
    expect(report).toMatchObject({
      estimatedUsd: 0,
      requests: acceptedCalls.length,
      unknownCount: acceptedCalls.filter(({ accepted }) => !accepted).length,
    });
    expect(report.unknownCount).toBeGreaterThan(50);
    for (const groups of [report.byModel, report.byProvider, report.periods])
      expect(groups.reduce((sum, { spend }) => sum + spend.usd, 0)).toBeCloseTo(report.costUsd, 9);
  },
);

test("report days follow the requested time zone across a daylight saving time transition", async () => {
  const { server } = await createTestFixture();
  withServices(server, ({ ledger, usageReportService }) => {
    // In Toronto, 1 November 2026 runs from 04:00 UTC to 05:00 UTC the next day.
    for (const [time, reportedCostUsd] of [
      ["11-01T03:59", 1],
      ["11-01T04:00", 2],
      ["11-02T04:59", 4],
      ["10-26T04:00", 8],
      ["10-26T03:59", 16],
    ]) {
      const createdAt = Date.parse(`2026-${time}:00Z`);
      ledger.open({
        generationId: randomUUID(),
        conversationId: randomUUID(),
        modelId: "m",
        modelName: "M",
        provider: null,
        createdAt,
        endedAt: createdAt,
        reportedCostUsd,
      });
    }
    const buildReport = (range, timeZone = "America/Toronto") =>
      usageReportService.buildReport(range, timeZone, Date.parse("2026-11-02T04:59:30Z"));
    expect([
      buildReport("today").costUsd,
      buildReport("today").periods.length,
      buildReport("today", "UTC").costUsd,
    ]).toEqual([6, 25, 4]);
    expect(buildReport("7d").periods.map(({ spend }) => spend.usd)).toEqual([8, 0, 0, 0, 0, 1, 6]);
    expect(buildReport("all").costUsd).toBe(31);
  });
});

test("the API, the CLI and the CSV report the same usage, and the CSV escapes formulas in titles", async () => {
  const { client, server, upstream } = await createTestFixture();
  await client.updateSettings({ autoSummaries: false });
  await client.sendAndWait('=1+1, "quoted"');
  await client.sendAndWait("word ".repeat(170_000), { model: MODELS.horizon });
  const report = await client.fetchJson("/api/usage?range=7d&tz=Asia/Kathmandu");
  expect(report.costUsd).toBeCloseTo(upstream.getBilledUsd(), 9);
  expect(server.runSql("select estimated_cost_usd usd from generation_usage order by id").at(-1).usd).toBeCloseTo(
    upstream.calls[1].usage.cost,
    9,
  );
  expect(
    JSON.parse((await server.runCli(["usage", "--range", "7d", "--time-zone", "Asia/Kathmandu", "--json"])).stdout),
  ).toMatchObject(report);
  expect((await server.runCli(["usage"])).stdout).toMatch(/Requests +2\n[^]*Horizon Pro/);

  const csv = await (await client.fetch("/api/usage/csv?range=all")).text();
  expect(csv.split("\r\n")[1]).toMatch(/^\d{4}-.*Z,"'=1\+1, ""quoted""",.*,0\.0000\d+,reported,Chat,$/);
  expect(await client.fetchError("/api/usage?tz=Mars")).toMatchObject({ status: 400 });
  expect(await client.fetchJson("/api/usage/key")).toEqual({
    limitUsd: 50,
    remainingUsd: expect.any(Number),
    resets: "monthly",
    todayUsd: upstream.getBilledUsd(),
    monthUsd: upstream.getBilledUsd(),
    totalUsd: upstream.getBilledUsd(),
  });
});

test.for(["dailyCapUsd", "monthlyCapUsd"])(
  "%s is enforced for concurrent requests and does not block free models",
  async (capSetting) => {
    const { client, upstream } = await createTestFixture();
    await client.updateSettings({ [capSetting]: 0.6 });
    upstream.createDefaultResponse = (_, body) => ({
      text: "word".repeat(body.max_tokens),
      charactersPerDelta: 50_000,
      pauseAt: "text",
    });
    const responses = await Promise.all(
      Array.from({ length: 6 }, () =>
        client.fetch("/api/chat", { body: buildChatRequest("Spend", { model: MODELS.sage }) }),
      ),
    );
    expect(responses.map(({ status }) => status).sort()).toEqual([200, 200, 402, 402, 402, 402]);
    await expect.poll(() => upstream.calls.length).toBe(2);
    for (const call of upstream.calls) call.release();
    await Promise.all(responses.map((response) => response.text()));
    expect(upstream.getBilledUsd()).toBeGreaterThan(0.59);
    expect(upstream.getBilledUsd()).toBeLessThanOrEqual(0.6);

    const body = buildChatRequest("More", { model: MODELS.sage });
    expect(await client.fetchError("/api/chat", { body })).toMatchObject({
      code: "BUDGET_EXCEEDED",
      remedy: "change-budget",
    });
    expect((await client.fetch("/api/chat", { body: buildChatRequest("Free", { model: MODELS.keeper }) })).status).toBe(
      200,
    );
    await client.updateSettings({ [capSetting]: null });
    expect((await client.fetch("/api/chat", { body })).status).toBe(200);
  },
);

test("a cancelled request keeps its reservation, and a retry after backoff is checked against it", async () => {
  const { client, upstream } = await createTestFixture();
  upstream.costReportDelayMs = Infinity;
  await client.updateSettings({ dailyCapUsd: 0.05 });
  void upstream.enqueueResponse({ errorResponse: { status: 429, body: {}, headers: { "retry-after": "2" } } });
  const retryingAnswer = await client.send("Refused at first", { model: MODELS.sage });
  await expect.poll(() => client.server.runSql("select 1 from generation_usage where refused")).toHaveLength(1);
  void upstream.enqueueResponse({ text: "Half", pauseAt: "text" });
  await client.cancelGeneration((await (await client.send("Stopped", { model: MODELS.sage })).waitForText("Half")).id);
  expect((await retryingAnswer.waitForEnd()).lastEvent).toMatchObject({ code: "BUDGET_EXCEEDED" });
  expect(upstream.calls).toHaveLength(2);
});

test("under a cap, a router request has a price ceiling equal to the reserved prices", async () => {
  const { client, upstream } = await createTestFixture();
  await client.sendAndWait("Uncapped", { model: MODELS.router });
  await (
    await createAgentClient(client)
  ).sendTurn(
    JSON.stringify({ model: MODELS.router, max_tokens: 50, messages: [], provider: { max_price: { prompt: "1" } } }),
  );
  await client.updateSettings({ dailyCapUsd: 5 });
  await client.sendAndWait("Capped", { model: MODELS.router });
  await client.sendAndWait("Priced");
  const priceCeiling = { prompt: "5", completion: "25" };
  expect(upstream.calls.map(({ body }) => body.provider.max_price)).toEqual([
    undefined,
    { ...priceCeiling, prompt: "1" },
    priceCeiling,
    { prompt: "1", completion: "8" },
  ]);
  const unpricedBody = JSON.stringify({ model: MODELS.keeper, models: [`${MODELS.sage}:nitro`], messages: [] });
  expect((await (await createAgentClient(client)).sendTurn(unpricedBody)).text).toContain(
    "has no price in the catalog",
  );
});

test("an agent's thread keeps its source and project, even if its last request has neither", async () => {
  const { client, server } = await createTestFixture();
  const threadFields = {
    conversationId: randomUUID(),
    modelId: "m",
    modelName: "M",
    provider: null,
    reportedCostUsd: 1,
  };
  withServices(server, ({ ledger }) => {
    for (const attribution of [{ source: "laptop" }, { source: "laptop", project: "thesis" }, { purpose: "replay" }])
      ledger.open({ ...threadFields, generationId: randomUUID(), ...attribution });
  });
  expect(await client.fetchJson("/api/usage/activity?range=all")).toMatchObject({
    bySource: [{ name: "laptop", requests: 3 }],
    byProject: [{ name: "thesis", requests: 3 }],
  });
});
