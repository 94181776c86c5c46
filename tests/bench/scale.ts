// Measures each feature with a typical input and with an input ten times as large. Time must grow at most linearly.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import sharp from "sharp";
import { createMockCatalog, MODELS } from "../simulator/catalog";
import { createAgentClient } from "../support/agent-client";
import { seedConversation } from "../support/seed";
import { generateAgentRequests } from "./agents";
import { measureOpen, measureStream } from "./measure.mjs";
import { measureModelBrowser } from "./model-browser";
import { computeMedian, formatMs, measureDuration } from "./statistics";
import { installWorkloadResponses } from "./streaming";
import { createConversationWorkload } from "./workloads.mjs";

async function measureMedianDuration(callback, runCount = 5) {
  const durationsMs = [];
  for (let runIndex = 0; runIndex < runCount; runIndex++) durationsMs.push(await measureDuration(callback));
  return computeMedian(durationsMs);
}

const measureRequest = (client, path, options?) =>
  measureMedianDuration(async () => {
    const response = await client.fetch(path, options);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    await response.arrayBuffer();
  });

async function measureConversationOperations({ server, client, harness }, messageCount) {
  const { conversationId, leafId } = seedConversation(
    server,
    "Long",
    createConversationWorkload(messageCount).messages.map(({ content }) => content),
  );
  await sleep(500);
  const path = `/api/conversations/${conversationId}`;
  return {
    "newest page": await measureRequest(client, path),
    "oldest page": await measureRequest(client, `${path}?before=30`),
    outline: await measureRequest(client, `${path}/outline`),
    find: await measureRequest(client, `${path}/find`, { body: { query: "stale ledger" } }),
    answer: await measureMedianDuration(() =>
      client.sendAndWait("And the oldest replica?", { conversationId, parentId: leafId, model: MODELS.horizon }),
    ),
    export: await measureRequest(client, `${path}/export?format=markdown`),
    fork: await measureMedianDuration(
      () => client.fetchJson(`/api/messages/${leafId}/fork`, { body: { conversationId: randomUUID() } }),
      3,
    ),
    "open in a browser": (await measureOpen({ ...harness, messages: messageCount })).ms,
  };
}

async function measureSiblingOperations({ client }, count) {
  const firstAnswer = await client.sendAndWait("Again and again");
  for (let answerCount = 1; answerCount < count; answerCount++) await client.regenerate(firstAnswer);
  return {
    page: await measureMedianDuration(() => client.getConversation(firstAnswer)),
    switch: await measureRequest(client, `/api/messages/${firstAnswer.id}/show`, { method: "POST" }),
    regenerate: await measureMedianDuration(() => client.regenerate(firstAnswer)),
  };
}

async function measureCatalogOperations({ client, upstream, harness }, count) {
  upstream.catalog = createMockCatalog(count);
  const refreshMs = await measureRequest(client, "/api/models/sync", { method: "POST" });
  const { openTimesMs, keystrokeTimesByQuery } = await measureModelBrowser(harness);
  const durationsMs = {
    refresh: refreshMs,
    list: await measureRequest(client, "/api/models"),
    "open the browser, 4× slowdown": computeMedian(openTimesMs),
    "keystroke there": computeMedian(keystrokeTimesByQuery.flat()),
  };
  upstream.catalog = createMockCatalog();
  await client.fetchJson("/api/models/sync", { method: "POST" });
  return durationsMs;
}

const createStreamBenchmark =
  (workloadName) =>
  async ({ upstream, harness }, size) => {
    installWorkloadResponses(upstream);
    const { mainCpuMs, longestTaskMs } = await measureStream({ ...harness, workload: `${workloadName} ${size}` });
    return { "main-thread CPU": mainCpuMs, "longest task": longestTaskMs };
  };

async function measurePhotoOperations({ client }, count) {
  const uploadTimesMs = [];
  let answer;
  for (let photoIndex = 0; photoIndex < count; photoIndex++) {
    const imageOptions = {
      width: 400,
      height: 300,
      channels: 3,
      background: "gray",
      noise: { type: "gaussian", mean: 128, sigma: 40 },
    };
    const photo = await sharp(await sharp({ create: imageOptions }).png().toBuffer())
      .resize(4032)
      .jpeg()
      .toBuffer();
    let file;
    uploadTimesMs.push(await measureDuration(async () => (file = await client.uploadFile(`${photoIndex}.jpg`, photo))));
    answer = await (answer
      ? client.sendFollowUp(answer, "And this?", { files: [file] })
      : client.sendAndWait("This?", { files: [file], model: MODELS.sage }));
  }
  return {
    "one upload": computeMedian(uploadTimesMs),
    page: await measureMedianDuration(() => client.getConversation(answer)),
    answer: await measureMedianDuration(() => client.sendFollowUp(answer, "All of them?")),
  };
}

let recordedTurnCount = 0;

async function measureRecordingOperations({ server, client, upstream }, count) {
  const agent = await createAgentClient(client, { dailyCapUsd: 1e6 });
  for (; recordedTurnCount < count; recordedTurnCount += 50) {
    const [requestGenerator, sessionId] = [generateAgentRequests(recordedTurnCount), randomUUID()];
    for (let turnIndex = 0; turnIndex < 50; turnIndex++) {
      const { body, responseText } = requestGenerator.next().value;
      upstream.createDefaultResponse = () => ({ text: responseText, charactersPerDelta: 40 });
      await agent.sendTurn(body.toString(), { headers: { "x-claude-code-session-id": sessionId } });
      upstream.calls.length = 0;
    }
    await client.fetchJson("/api/xray");
  }
  const { thread, turns } = await agent.waitForRecordedTurns(50);
  const path = `/api/xray/threads/${thread.id}`;
  return {
    sources: await measureRequest(client, "/api/xray"),
    threads: await measureRequest(client, `/api/xray/threads?source=${thread.sourceId}`),
    turns: await measureRequest(client, path),
    messages: await measureRequest(client, `/api/xray/turns/${turns.at(-1).id}/content?section=messages`),
    search: await measureRequest(client, "/api/xray/search", { body: { query: "63z" } }),
    export: await measureRequest(client, `${path}/export`),
    "Usage by source": await measureRequest(client, "/api/usage/activity?range=all"),
    "spchat usage": await measureDuration(() => server.runCli(["usage"])),
    "delete a thread": await measureDuration(() => client.fetchJson(path, { method: "DELETE" })),
  };
}

const CASES = [
  ["messages in a conversation", 2000, measureConversationOperations],
  ["answers to one prompt", 20, measureSiblingOperations],
  ["models", 400, measureCatalogOperations],
  ["rows in a streamed table", 50, createStreamBenchmark("table")],
  ["items in a streamed list", 200, createStreamBenchmark("list")],
  ["characters in a streamed paragraph", 3000, createStreamBenchmark("paragraph")],
  ["photos in a conversation", 3, measurePhotoOperations],
  ["recorded turns", 1000, measureRecordingOperations],
];

/**
 * Runs the cases whose names match the regular expression in the `ONLY` environment variable, or all cases if it is
 * unset.
 */
export async function measureScaling(fixture) {
  const resultRows = [];
  for (const [name, size, runBenchmark] of CASES.filter(([name]) => new RegExp(process.env.ONLY ?? "").test(name))) {
    const [baselineTimesMs, scaledTimesMs] = [
      await runBenchmark(fixture, size),
      await runBenchmark(fixture, 10 * size),
    ];
    for (const operationName of Object.keys(baselineTimesMs))
      resultRows.push([
        "scale",
        `${size} → ${10 * size} ${name}: ${operationName}`,
        `${formatMs(baselineTimesMs[operationName])} → ${formatMs(scaledTimesMs[operationName])}`,
        "10× at most",
      ]);
  }
  return resultRows;
}
