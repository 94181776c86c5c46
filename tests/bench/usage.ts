import { randomUUID } from "node:crypto";
import { createSeededRandom } from "../support/random";
import { withServices } from "../support/seed";
import { computeMedian, formatMs, measureDuration } from "./statistics";

const GENERATION_COUNT = 100_000;
const SPAN_MS = 3 * 365 * 86_400_000;

export async function measureUsageQueries({ server, client }) {
  const getRandomInteger = createSeededRandom(9);
  withServices(server, ({ ledger }) => {
    for (let index = 0, conversationId; index < GENERATION_COUNT; index++) {
      if (index % 20 === 0) conversationId = randomUUID();
      const createdAt = Math.round(Date.now() - SPAN_MS * (1 - index / GENERATION_COUNT));
      const modelIndex = getRandomInteger(60);
      const tokens = {
        promptTokens: getRandomInteger(50_000),
        completionTokens: getRandomInteger(2000),
        cachedTokens: getRandomInteger(9000),
      };
      const attribution = {
        modelId: `maker-${modelIndex % 9}/model-${modelIndex}`,
        modelName: `Model ${modelIndex}`,
        provider: `Maker ${modelIndex % 9}`,
      };
      ledger.open({
        generationId: randomUUID(),
        conversationId,
        ...attribution,
        ...tokens,
        createdAt,
        endedAt: createdAt,
        estimatedCostUsd: 0.01,
        reportedCostUsd: getRandomInteger(50) ? getRandomInteger(90_000) / 1e6 : null,
        cacheSavingsUsd: 0.001,
      });
    }
  });
  const resultRows = [];
  for (const range of ["all", "30d"]) {
    const durationsMs = [];
    for (let runIndex = 0; runIndex < 15; runIndex++)
      durationsMs.push(await measureDuration(() => client.fetchJson(`/api/usage?range=${range}&tz=America/Toronto`)));
    resultRows.push([
      9,
      `Usage, ${range === "all" ? "all time" : "30 days"}, 100,000 generations`,
      formatMs(computeMedian(durationsMs)),
      "50 ms",
    ]);
  }
  return resultRows;
}
