import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ChangeFeed } from "@/lib/core/change-feed";
import { openDatabase } from "@/lib/db/database";
import { applyMigrations } from "@/lib/db/migration";
import { RetryingWriteQueue } from "@/lib/db/retrying-write-queue";
import { RequestMeter } from "@/lib/model-client/request-meter";
import { SettingsStore } from "@/lib/settings/settings-store";
import { BudgetService } from "@/lib/usage/budget-service";
import { Ledger } from "@/lib/usage/ledger";
import { generationUsage } from "@/lib/usage/tables";

const CLOUD_MODEL = {
  id: "test/cloud",
  name: "Cloud",
  pricing: { prompt: 1e-6, completion: 1e-5 },
  capabilities: {},
  metadata: {},
};
// The cost of 1,000 prompt tokens and 1,000 output tokens at the prices of `CLOUD_MODEL`.
const LIST_COST_USD = 0.011;
const NON_RETRYABLE_REJECTION = { mayBeBilled: false, retryable: false };
const RETRYABLE_REJECTION = { mayBeBilled: false, retryable: true, retryAfterMs: 0 };

function createMeterFixture(dailyCapUsd = 10) {
  const dataDirectory = mkdtempSync(join(tmpdir(), "spchat-"));
  applyMigrations(dataDirectory, join(import.meta.dirname, "../../drizzle"));
  const db = openDatabase(dataDirectory);
  onTestFinished(() => {
    db.$client.close();
    rmSync(dataDirectory, { recursive: true });
  });
  const settings = new SettingsStore(db, new ChangeFeed());
  settings.update({ dailyCapUsd, monthlyCapUsd: 1000 });
  const ledger = new Ledger(db);
  const budgetService = new BudgetService({ ledger, settings });
  const meter = new RequestMeter({
    ledger,
    budgetService,
    writeQueue: new RetryingWriteQueue(console),
    costReconciler: { scheduleNextLookup() {} },
    catalog: { findServedModel() {} },
    onSpend() {},
  });

  /** Sends one request through the meter, calling `sendAttempt` for each attempt. Returns the attempts' admissions. */
  async function sendRequest(sendAttempt, { model = CLOUD_MODEL, signal = new AbortController().signal } = {}) {
    const admissions = [];
    const attempts = meter.openAttempts({
      model,
      attribution: { purpose: "answer", generationId: "generation", conversationId: "conversation" },
      admit: ({ maxTokens = 1000, minPriceFactor }) =>
        budgetService.admitRequest({ models: [model], promptTokens: 1000, maxTokens }, { minPriceFactor }),
      signal,
    });
    for await (const attempt of attempts) {
      admissions.push(attempt.admission);
      await sendAttempt(attempt, admissions.length);
    }
    return admissions;
  }
  return { budgetService, sendRequest, listEntries: () => db.select().from(generationUsage).all() };
}

function completeAttempt(attempt) {
  attempt.recordConnection();
  attempt.recordAcceptance({ upstreamId: "gen-1" });
  attempt.recordUsage({ type: "usage", promptTokens: 900, completionTokens: 50, cost: 0.002 });
}

function failAttempt(attempt, failure) {
  attempt.recordConnection();
  attempt.recordFailure(failure);
}

test("the cost limit is reserved while an attempt runs, and the reported cost replaces it", async () => {
  const { budgetService, sendRequest, listEntries } = createMeterFixture();
  await sendRequest((attempt) => {
    expect(listEntries()).toMatchObject([{ endedAt: null }]);
    expect(attempt.admission.costLimitUsd).toBeGreaterThan(LIST_COST_USD);
    expect(budgetService.getAvailableUsd()).toBeCloseTo(10 - attempt.admission.costLimitUsd, 9);
    completeAttempt(attempt);
  });
  expect(listEntries()).toMatchObject([
    { notBilled: false, reportedCostUsd: 0.002, totalTokens: 950, nextLookupAt: null, endedAt: expect.any(Number) },
  ]);
  expect(budgetService.getAvailableUsd()).toBeCloseTo(9.998, 9);
});

test("of two requests that start together, the one that exceeds the budget gets no attempt and no entry", async () => {
  const { sendRequest, listEntries } = createMeterFixture(LIST_COST_USD * 1.5);
  const results = await Promise.allSettled([sendRequest(completeAttempt), sendRequest(completeAttempt)]);
  expect(results).toMatchObject([{ status: "fulfilled" }, { reason: { details: { code: "BUDGET_EXCEEDED" } } }]);
  expect(listEntries()).toHaveLength(1);
});

test.for([
  { outcome: "never connects", sendAttempt: () => {}, isBilled: false },
  { outcome: "is rejected", sendAttempt: (attempt) => failAttempt(attempt, NON_RETRYABLE_REJECTION), isBilled: false },
  { outcome: "connects without a response", sendAttempt: (attempt) => attempt.recordConnection(), isBilled: true },
  {
    outcome: "has a retryable failure that may be billed",
    sendAttempt: (attempt) => failAttempt(attempt, { ...RETRYABLE_REJECTION, mayBeBilled: true }),
    isBilled: true,
  },
])("an attempt that $outcome is not retried, and keeps its reservation: $isBilled", async (row) => {
  const { budgetService, sendRequest, listEntries } = createMeterFixture();
  await sendRequest(row.sendAttempt);
  expect(listEntries()).toMatchObject([{ notBilled: !row.isBilled, reportedCostUsd: row.isBilled ? null : 0 }]);
  expect(budgetService.getAvailableUsd() < 10).toBe(row.isBilled);
});

test("an exception in the sender closes the entry with an estimate, and schedules a cost lookup", async () => {
  const { sendRequest, listEntries } = createMeterFixture();
  const error = new Error("The socket closed.");
  const requestPromise = sendRequest((attempt) => {
    attempt.recordAcceptance({ upstreamId: "gen-1" });
    attempt.recordOutput("word ".repeat(100));
    throw error;
  });
  await expect(requestPromise).rejects.toBe(error);
  const [entry] = listEntries();
  expect(entry).toMatchObject({ reportedCostUsd: null, nextLookupAt: expect.any(Number), endedAt: expect.any(Number) });
  expect(entry.estimatedCostUsd).toBeGreaterThan(0);
});

test("a retryable rejection is attempted three times, each with its own entry", async () => {
  const { sendRequest, listEntries } = createMeterFixture();
  await sendRequest((attempt) => failAttempt(attempt, RETRYABLE_REJECTION));
  expect(listEntries().map(({ notBilled }) => notBilled)).toEqual([true, true, true]);
});

test("the price ceiling rises until a host accepts, and the next request starts from that ceiling", async () => {
  const { sendRequest } = createMeterFixture();
  const admissions = await sendRequest((attempt, attemptNumber) =>
    attemptNumber < 3
      ? failAttempt(attempt, { ...NON_RETRYABLE_REJECTION, hostExclusion: "price" })
      : completeAttempt(attempt),
  );
  expect(admissions.map(({ priceFactor }) => priceFactor)).toEqual([4, 8, 16]);
  expect(await sendRequest(completeAttempt)).toMatchObject([{ priceFactor: 16 }]);
});

test("a higher price ceiling that the budget does not cover is never attempted", async () => {
  const { sendRequest, listEntries } = createMeterFixture(LIST_COST_USD * 1.1);
  const requestPromise = sendRequest((attempt) =>
    failAttempt(attempt, { ...NON_RETRYABLE_REJECTION, hostExclusion: "price" }),
  );
  await expect(requestPromise).rejects.toThrow("No cheaper host is available");
  expect(listEntries()).toMatchObject([{ notBilled: true }]);
});

test("the output limit is lowered once to what the credit balance covers", async () => {
  const { sendRequest } = createMeterFixture();
  const admissions = await sendRequest((attempt, attemptNumber) =>
    failAttempt(attempt, { ...NON_RETRYABLE_REJECTION, affordableTokens: 400 / attemptNumber }),
  );
  expect(admissions.map(({ factors }) => factors.maxTokens)).toEqual([1000, 400]);
});

test("an aborted request is not retried", async () => {
  const { sendRequest, listEntries } = createMeterFixture();
  const abortController = new AbortController();
  const failAndAbort = (attempt) => {
    failAttempt(attempt, { ...NON_RETRYABLE_REJECTION, hostExclusion: "price" });
    abortController.abort();
  };
  await expect(sendRequest(failAndAbort, { signal: abortController.signal })).rejects.toThrow("aborted");
  expect(listEntries()).toHaveLength(1);
});

test("a local request passes an exhausted budget, costs $0 and has no upstream id to look up", async () => {
  const { sendRequest, listEntries } = createMeterFixture(0);
  await sendRequest(completeAttempt, { model: { ...CLOUD_MODEL, local: true } });
  expect(listEntries()).toMatchObject([{ notBilled: false, reportedCostUsd: 0, upstreamId: null, nextLookupAt: null }]);
});

test("a request that is priced by duration is budgeted and estimated without token counts", async () => {
  const { sendRequest, listEntries } = createMeterFixture(0.1);
  const sendAudio = (durationSeconds) =>
    sendRequest((attempt) => attempt.recordAcceptance({}), {
      model: { ...CLOUD_MODEL, pricing: { prompt: 0, completion: 0, request: durationSeconds * 0.001 } },
    });
  await sendAudio(60);
  expect(listEntries()).toMatchObject([{ estimatedCostUsd: 0.06, reportedCostUsd: null }]);
  await expect(sendAudio(60)).rejects.toMatchObject({ details: { code: "BUDGET_EXCEEDED" } });
});
