import { setTimeout as sleep } from "node:timers/promises";
import { MODELS } from "../simulator/catalog";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { createSeededRandom } from "../support/random";
import { formatMegabytes, getResidentKilobytes } from "./memory";

const AGENT_COUNT = 8;
const TURNS_PER_AGENT = Number(process.env.TURNS ?? 40);

/** Returns about 5 MB of serialized messages, without the closing bracket. */
function createHistoryJson(seed) {
  const getRandomInteger = createSeededRandom(seed);
  const messages = Array.from({ length: 500 }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: Array.from({ length: 2000 }, () => (50_000 + getRandomInteger(20_000)).toString(36)).join(" "),
  }));
  return JSON.stringify(messages).slice(0, -1);
}

/** Measures peak memory and recorded turns while eight agents send consecutive 5 MB requests. */
export async function measureLargeRequests({ server, client, upstream }) {
  const agent = await createAgentClient(client, { dailyCapUsd: 1e6 });
  upstream.createDefaultResponse = () => ({ text: "Done." });
  let peakKilobytes = 0;
  const samplingTimer = setInterval(() => {
    peakKilobytes = Math.max(peakKilobytes, getResidentKilobytes(server.process.pid));
  }, 250);
  const startedAt = performance.now();
  const runAgent = async (_, agentIndex) => {
    const historyJson = createHistoryJson(agentIndex + 1);
    const bodyPrefix = JSON.stringify(buildMessagesRequest("", { model: MODELS.horizon, messages: undefined })).slice(
      0,
      -1,
    );
    for (let turnIndex = 0; turnIndex < TURNS_PER_AGENT; turnIndex++) {
      const body = `${bodyPrefix},"messages":${historyJson},{"role":"user","content":"Turn ${turnIndex}"}]}`;
      const { status, text } = await agent.sendTurn(body, {
        headers: { "x-claude-code-session-id": `s${agentIndex}` },
      });
      if (status !== 200) throw new Error(`Status ${status}: ${text}`);
      upstream.calls.length = 0;
    }
  };
  await Promise.all(Array.from({ length: AGENT_COUNT }, runAgent)).finally(() => clearInterval(samplingTimer));
  await sleep(200);
  const [source] = (await client.fetchJson("/api/xray")).sources;
  const threads = await client.fetchJson(`/api/xray/threads?source=${source.id}`);
  const durationSeconds = Math.round((performance.now() - startedAt) / 1000);
  const recordedCount = threads.reduce((sum, { turnCount }) => sum + turnCount, 0);
  return [
    [
      "large-requests",
      `Eight agents with 5 MB requests (${durationSeconds} s): peak memory; turns recorded`,
      `${formatMegabytes(peakKilobytes)}; ${recordedCount} of ${AGENT_COUNT * TURNS_PER_AGENT}`,
      "every turn",
    ],
  ];
}
