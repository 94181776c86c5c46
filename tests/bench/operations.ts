import { randomUUID } from "node:crypto";
import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { buildLinearChatGptChat } from "../support/sample-exports";
import { createSeededRandom } from "../support/random";
import { measureDeltaGaps } from "./delta-gaps";
import { formatMegabytes, getResidentKilobytes } from "./memory";
import { computeMedian, formatMs, measureDuration } from "./statistics";

/**
 * Yields about `sizeBytes` of JSON: conversations of 2 to 40 messages, with prompts of about 25 words, answers of about
 * 200 words, and the metadata of a real export.
 */
function* generateChatGptExport(sizeBytes) {
  const getRandomInteger = createSeededRandom(10);
  const generateText = (averageWordCount) =>
    Array.from({ length: 1 + getRandomInteger(2 * averageWordCount) }, () =>
      Math.floor(40_000 ** (getRandomInteger(1e6) / 1e6) * 7919).toString(36),
    ).join(" ");
  for (let writtenBytes = 0, index = 0; writtenBytes < sizeBytes; index++) {
    const chat = buildLinearChatGptChat(
      `${generateText(3)} ${index}`,
      Array.from({ length: 2 + 2 * getRandomInteger(20) }, (_, messageIndex) =>
        generateText(messageIndex % 2 ? 200 : 25),
      ),
    );
    for (const { message } of Object.values(chat.mapping))
      if (message)
        Object.assign(message, {
          status: "finished_successfully",
          weight: 1,
          metadata: {
            request_id: randomUUID(),
            parent_id: randomUUID(),
            model_slug: "house-model",
            citations: [],
            finish_details: { type: "stop", stop_tokens: [1, 2] },
          },
        });
    const json = (index ? "," : "[") + JSON.stringify(chat);
    writtenBytes += json.length;
    yield json;
  }
  yield "]";
}

async function measureImport({ server, client, upstream }, sizeBytes) {
  const path = join(server.homeDirectory, "conversations.json");
  await pipeline(generateChatGptExport(sizeBytes), createWriteStream(path));
  let [peakKilobytes, durationSeconds] = [0, 0];
  const deltaGaps = await measureDeltaGaps({ client, upstream }, async () => {
    const child = server.spawn(["import", path]);
    const sampleMemory = async () => {
      for (; child.exitCode === null; await sleep(200))
        peakKilobytes = Math.max(peakKilobytes, getResidentKilobytes(child.pid));
    };
    durationSeconds = (await measureDuration(sampleMemory)) / 1000;
  });
  const [{ count: messageCount }] = server.runSql("select count(*) count from messages");
  const formattedSize = `${Math.round(statSync(path).size / 1e6)} MB`;
  return [
    [
      10,
      `Import, ${formattedSize}, ${messageCount.toLocaleString("en")} messages`,
      `${Math.round(messageCount / durationSeconds)} messages/s`,
      "5000",
    ],
    [10, "Its peak memory", formatMegabytes(peakKilobytes), "400 MB"],
    [10, "Gap between a live answer's deltas meanwhile, p99 and worst", deltaGaps, ""],
    [10, "Backup of the result", formatMs(await measureDuration(() => server.runCli(["backup"]))), ""],
    [10, "Export of the result", formatMs(await measureDuration(() => server.runCli(["export"]))), ""],
  ];
}

export async function measureOperations(fixture) {
  const { server, client } = fixture;
  const startupTimesMs = [];
  for (let runIndex = 0; runIndex < 5; runIndex++) {
    await server.stop("SIGTERM");
    startupTimesMs.push(await measureDuration(() => server.start().then(() => client.sendAndWait("Ready?"))));
  }
  await (await client.fetch("/")).text();
  await sleep(30_000);
  return [
    [10, "Idle memory", formatMegabytes(getResidentKilobytes(server.process.pid)), "130 MB"],
    [10, "Start to first answer", formatMs(computeMedian(startupTimesMs)), "1500 ms"],
    ...(await measureImport(fixture, process.env.SMALL ? 50e6 : 1e9)),
  ];
}
