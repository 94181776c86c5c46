import { computeMedians } from "./measure.mjs";

export const computePercentile = (values, fraction) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
export const computeMedian = (values) => computePercentile(values, 0.5);
export const formatMs = (durationMs) => `${durationMs < 20 ? durationMs.toFixed(1) : Math.round(durationMs)} ms`;

export async function measureMedians(runCount, measureRun) {
  const runs = [];
  for (let runIndex = 0; runIndex < runCount; runIndex++) runs.push(await measureRun());
  return computeMedians(runs);
}

export async function measureDuration(callback) {
  const startedAt = performance.now();
  await callback();
  return performance.now() - startedAt;
}
