import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MODELS } from "../simulator/catalog";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { createSeededRandom } from "../support/random";
import { measureFirstToken } from "./first-token";
import { computeMedian, formatMs, computePercentile, measureDuration } from "./statistics";

/**
 * Yields a coding agent's requests, each with a longer history. Word frequencies follow Zipf's law, and the
 * `cache_control` marker moves to the last message, as in Claude Code.
 */
export function* generateAgentRequests(seed) {
  const getRandomInteger = createSeededRandom(seed);
  const generateText = (sizeBytes) => {
    let text = "";
    while (text.length < sizeBytes)
      text +=
        Math.floor(20_000 ** (getRandomInteger(1e6) / 1e6) * 7919).toString(36) +
        [" ", " ", " ", ".\n", '("x") '][getRandomInteger(5)];
    return text.slice(0, sizeBytes);
  };
  const createProperties = () =>
    Object.fromEntries(
      Array.from({ length: 5 }, (_, index) => [`field${index}`, { type: "string", description: generateText(70) }]),
    );
  const tools = Array.from({ length: 18 }, (_, index) => ({
    name: `Tool${index}`,
    description: generateText(1400),
    input_schema: { type: "object", properties: createProperties() },
  }));
  const systemBlocks = [{ type: "text", text: generateText(9400) }];
  const history = [];
  for (let turnIndex = 0; ; turnIndex++) {
    const id = `toolu_${randomUUID()}`;
    const toolResult = { type: "tool_result", tool_use_id: id, content: generateText(2250) };
    history.push({
      role: "assistant",
      content: [
        { type: "text", text: generateText(300) },
        { type: "tool_use", id, name: "Tool1", input: { path: generateText(40) } },
      ],
    });
    const messages = [
      { role: "user", content: "Fix it" },
      ...history,
      { role: "user", content: [{ ...toolResult, cache_control: { type: "ephemeral" } }] },
    ];
    yield {
      body: Buffer.from(
        JSON.stringify(buildMessagesRequest("", { model: MODELS.horizon, messages, system: systemBlocks, tools })),
      ),
      responseText: generateText(800),
    };
    history.push({ role: "user", content: [toolResult] });
  }
}

const postRequest = (url, apiKey, sessionId, body) =>
  new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${apiKey}`, "x-claude-code-session-id": sessionId };
    request(url, { method: "POST", headers }, (response) =>
      response
        .resume()
        .on("end", response.statusCode === 200 ? resolve : () => reject(new Error(`Status ${response.statusCode}`))),
    )
      .on("error", reject)
      .end(body);
  });

function findTurnOfSize(minBytes, seed) {
  for (const turn of generateAgentRequests(seed)) if (turn.body.length >= minBytes) return turn;
}

export async function measureProxyOverhead({ server, client, upstream }) {
  const { token } = await createAgentClient(client, { dailyCapUsd: 1e6 });
  const { body, responseText } = findTurnOfSize(200_000, 1);
  upstream.createDefaultResponse = () => ({ text: responseText, charactersPerDelta: 4 });
  const overheadsMs = [];
  for (let runIndex = 0; runIndex < 400; runIndex++) {
    const directMs = await measureDuration(() => postRequest(`${upstream.url}/messages`, SIMULATOR_KEY, "one", body));
    const proxiedMs = await measureDuration(() =>
      postRequest(`http://127.0.0.1:${server.env.PORT}/v1/messages`, token, "one", body),
    );
    if (runIndex >= 100) overheadsMs.push(proxiedMs - directMs);
    upstream.calls.length = 0;
    await sleep(30);
  }
  return [
    [
      11,
      "Added by the gateway, 200 kB and 200 deltas, median and p99",
      `${formatMs(computeMedian(overheadsMs))}, ${formatMs(computePercentile(overheadsMs, 0.99))}`,
      "2 ms median",
    ],
  ];
}

export async function measureRecordingSize({ server, client, upstream }) {
  const { token } = await createAgentClient(client, { dailyCapUsd: 1e6 });
  let [turnCount, totalBytes] = [0, 0];
  for (const { body, responseText } of generateAgentRequests(2)) {
    upstream.createDefaultResponse = () => ({ text: responseText, charactersPerDelta: 4 });
    await postRequest(`${server.url}/v1/messages`, token, "one", body);
    totalBytes += body.length;
    turnCount++;
    if (turnCount === 100) break;
  }
  await sleep(200);
  await server.stop("SIGTERM");
  return [
    [
      12,
      `Disk for 100 turns, ${(totalBytes / 1e6).toFixed(0)} MB of requests`,
      `${(statSync(join(server.dataDir, "recordings.db")).size / 1e6).toFixed(2)} MB`,
      "0.7 MB",
    ],
  ];
}

export async function measureFirstTokenUnderAgentLoad(fixture) {
  const { server, client, upstream } = fixture;
  const { token } = await createAgentClient(client, { dailyCapUsd: 1e6 });
  const { body, responseText } = findTurnOfSize(200_000, 3);
  upstream.createDefaultResponse = (_prompt, { tools }) =>
    tools ? { text: responseText, charactersPerDelta: 4, deltasPerSecond: 100 } : { text: "You are answered." };
  let isRunning = true;
  const agentLoops = Array.from({ length: 8 }, async (_, index) => {
    for (await sleep(250 * index); isRunning;)
      await postRequest(`${server.url}/v1/messages`, token, `agent ${index}`, body);
  });
  const resultRows = await measureFirstToken(fixture);
  isRunning = false;
  await Promise.all(agentLoops);
  return resultRows.map(([rowId, metricName, result, targetValue]) => [
    rowId,
    `${metricName}, beside eight agents`,
    result,
    `twice ${targetValue}`,
  ]);
}
