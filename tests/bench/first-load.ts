import { measureLoad } from "./measure.mjs";
import { measureMedians, formatMs } from "./statistics";

export async function measureFirstLoad({ harness }) {
  const loadMetrics = await measureMedians(5, () => measureLoad(harness));
  return [
    [1, "JavaScript until the composer works", `${(loadMetrics["cold.jsBytes"] / 1000).toFixed(1)} kB`, "160 kB"],
    [2, "Working composer, throttled, cold", formatMs(loadMetrics["cold.ms"]), "1800 ms"],
    [2, "Working composer, throttled, warm", formatMs(loadMetrics["warm.ms"]), "500 ms"],
  ];
}
