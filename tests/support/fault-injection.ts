import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { STREAM_FAILURES } from "../simulator/failures";
import { buildChatRequest } from "./api-client";
import { createSeededRandom } from "./random";

const FAULT_SCENARIOS = [
  "normal",
  "normal",
  "disconnected",
  "duplicated",
  "failed",
  "rejected",
  "cancelled",
  "deleted",
];

/**
 * Retries `sendRequest` every 50 ms until the server responds, as the browser client does. Rethrows an error that
 * contains an HTTP status.
 */
async function retryUntilResponse(sendRequest) {
  for (;;) {
    try {
      return await sendRequest();
    } catch (error) {
      if (/: \d{3} /.test(error.message)) throw error;
      await sleep(50);
    }
  }
}

/**
 * Runs `count` generations, `concurrency` at a time, each with a random fault scenario, and counts invariant
 * violations. The server is killed and restarted before each job in `killIndexes`.
 */
export async function runFaultInjection(
  { server, client, upstream },
  { count, concurrency, killIndexes, seed = 1, onProgress = (_jobIndex) => {} },
) {
  const getRandomInteger = createSeededRandom(seed);
  const jobs = Array.from({ length: count }, (_, index) => ({
    scenario: FAULT_SCENARIOS[getRandomInteger(FAULT_SCENARIOS.length)],
    waitMs: getRandomInteger(300),
    failureName: Object.keys(STREAM_FAILURES)[getRandomInteger(Object.keys(STREAM_FAILURES).length)],
    request: buildChatRequest(`Prompt ${index}`, { answerId: randomUUID() }),
  }));
  upstream.createDefaultResponse = (prompt) => {
    const { scenario, failureName } = jobs[prompt.split(" ")[1]];
    return scenario === "rejected"
      ? { errorResponse: "overloaded" }
      : {
          text: "word ".repeat(80),
          deltasPerSecond: 100,
          streamFailure: scenario === "failed" ? failureName : undefined,
        };
  };

  async function runJob({ scenario, waitMs, request }) {
    const sendPrompt = () =>
      retryUntilResponse(() =>
        client
          .openStream("/api/chat", { body: request })
          .then((stream) =>
            stream.events.length > 0 ? stream : Promise.reject(new Error("The stream ended before its first event.")),
          ),
      );
    const streams = await Promise.all(scenario === "duplicated" ? [sendPrompt(), sendPrompt()] : [sendPrompt()]);
    await sleep(waitMs);
    if (scenario === "cancelled") await retryUntilResponse(() => client.cancelGeneration(request.answerId));
    if (scenario === "deleted")
      await retryUntilResponse(() =>
        client.fetchJson(`/api/conversations/${request.conversationId}`, { method: "DELETE" }),
      );
    await Promise.allSettled(
      streams.map((stream) => (scenario === "disconnected" ? stream.disconnect() : stream.waitForEnd())),
    );
    if (scenario !== "deleted")
      await retryUntilResponse(async () => (await client.subscribeToGeneration(request.answerId)).waitForEnd());
  }

  let nextIndex = 0;
  await Promise.all(
    Array.from({ length: concurrency }, async () => {
      for (let index = nextIndex++; index < count; index = nextIndex++) {
        if (killIndexes.includes(index)) await server.restart("SIGKILL");
        await runJob(jobs[index]);
        onProgress(index);
      }
    }),
  );
  for (
    let pollCount = 0;
    pollCount < 300 &&
    server.runSql("select 1 from generation_usage where ended_at is null or settle_at is not null").length > 0;
    pollCount++
  )
    await sleep(100);

  const storedMessageIds = new Set(server.runSql("select id from messages").map(({ id }) => id));
  const billedCalls = upstream.calls.filter(({ accepted }) => accepted);
  const ledgerEntries = server.runSql("select * from generation_usage where not refused");
  const costByUpstreamId = new Map(ledgerEntries.map((entry) => [entry.upstream_id, entry.reported_cost_usd]));
  const unknownCostGenerationIds = new Set(
    ledgerEntries
      .filter((entry) => entry.reported_cost_usd === null && entry.estimated_cost_usd === null)
      .map((entry) => entry.generation_id),
  );
  const hasMatchingLedgerEntry = (call) =>
    costByUpstreamId.has(call.id)
      ? Math.abs((costByUpstreamId.get(call.id) ?? NaN) - upstream.getBilledUsd([call])) < 1e-9
      : unknownCostGenerationIds.has(jobs[call.prompt.split(" ")[1]].request.answerId);
  return {
    violations: {
      lostPromptCount: jobs.filter(
        ({ scenario, request }) => scenario !== "deleted" && !storedMessageIds.has(request.messageId),
      ).length,
      stuckGenerationCount: server.runSql(
        "select 1 from generations where status in ('queued', 'starting', 'streaming')",
      ).length,
      duplicateChargeCount: billedCalls.length - new Set(billedCalls.map(({ prompt }) => prompt)).size,
      ledgerMismatchCount: billedCalls.filter((call) => !hasMatchingLedgerEntry(call)).length,
      integrityErrorCount: server.runSql("pragma integrity_check").filter((row) => row.integrity_check !== "ok").length,
    },
    billedCount: billedCalls.length,
    unknownCostCount: unknownCostGenerationIds.size,
  };
}
