import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { MODELS } from "../simulator/catalog";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { EventStreamReader } from "../support/api-client";
import { seedConversation } from "../support/seed";
import { computeMedian, formatMs, computePercentile } from "./statistics";
import { createConversationWorkload } from "./workloads.mjs";

const WARM_UP_COUNT = 20;
const SAMPLE_COUNT = 200;
// Each conversation is seeded with 2,000 messages.
const CONVERSATION_COUNT = 5;
// Forces garbage collection every 10 sends. Otherwise this process collects on all cores during about every 25th send,
// which inflates the measured server latency.
const SENDS_PER_GC = 10;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/**
 * Returns the server's first-token overhead per send, in ms: the latency through the app minus that of the same request
 * sent directly upstream.
 */
async function sampleOverheads({ server, client, upstream }) {
  const { conversationId, leafId } = seedConversation(
    server,
    "Long",
    createConversationWorkload().messages.map(({ content }) => content),
  );
  const overheadsMs = [];
  let parentId = leafId;
  for (let turnIndex = 0; turnIndex < WARM_UP_COUNT + SAMPLE_COUNT; turnIndex++) {
    if (turnIndex % SENDS_PER_GC === 0) collectGarbage();
    let startedAt = performance.now();
    const answer = await (
      await client.send(`Turn ${turnIndex}`, { conversationId, parentId, model: MODELS.horizon })
    ).waitForText("You");
    const appLatencyMs = performance.now() - startedAt;
    parentId = (await answer.waitForEnd()).id;

    const body = Buffer.from(JSON.stringify(upstream.calls.findLast(({ auxiliaryTask }) => !auxiliaryTask).body));
    upstream.calls.length = 0;
    startedAt = performance.now();
    const directStream = new EventStreamReader(
      await fetch(`${upstream.url}/chat/completions`, {
        method: "POST",
        headers: { authorization: `Bearer ${SIMULATOR_KEY}` },
        body,
      }),
    );
    await directStream.waitUntil(({ events }) => events.length > 0);
    if (turnIndex >= WARM_UP_COUNT) overheadsMs.push(appLatencyMs - (performance.now() - startedAt));
    await directStream.disconnect();
  }
  return overheadsMs;
}

export async function measureFirstToken(fixture) {
  const overheadsMs = [];
  for (let roundIndex = 0; roundIndex < CONVERSATION_COUNT; roundIndex++)
    overheadsMs.push(...(await sampleOverheads(fixture)));
  return [
    [6, "Added to the first token, 2,000 messages, median", formatMs(computeMedian(overheadsMs)), "10 ms"],
    [6, "Added to the first token, 2,000 messages, p99", formatMs(computePercentile(overheadsMs, 0.99)), "25 ms"],
  ];
}
