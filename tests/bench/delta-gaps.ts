import { formatMs, computePercentile } from "./statistics";

/** Streams an answer while `callback` runs, and returns the p99 and maximum intervals between its deltas, formatted. */
export async function measureDeltaGaps({ client, upstream }, callback) {
  void upstream.enqueueResponse({
    text: "word ".repeat(400_000),
    charactersPerDelta: 5,
    deltasPerSecond: 50,
    ignoreOutputLimit: true,
  });
  const answer = await (await client.send("Meanwhile")).waitForText("word");
  const gapsMs = [];
  let lastEventAt = performance.now();
  const readPromise = answer.waitUntil(() => void gapsMs.push(-(lastEventAt - (lastEventAt = performance.now()))));
  await callback();
  await client.cancelGeneration(answer.id);
  await readPromise;
  return `${formatMs(computePercentile(gapsMs, 0.99))}, ${formatMs(computePercentile(gapsMs, 1))}`;
}
