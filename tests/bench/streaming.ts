import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import sirv from "sirv";
import { MODELS } from "../simulator/catalog";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { measureStream } from "./measure.mjs";
import { measureMedians, formatMs } from "./statistics";
import { ANSWER_WORKLOADS } from "./workloads.mjs";

const STREAMDOWN_DIRECTORY = join(import.meta.dirname, "streamdown");

// Baseline for the minimum rendering cost: appends unformatted text and scrolls to it every 50 ms.
const BASELINE_PAGE_HTML = `<!doctype html><meta name="viewport" content="width=device-width"><textarea></textarea><main style="white-space: pre-wrap; font: 16px/1.6 sans-serif"></main><script>
const [settings, main] = [new URLSearchParams(location.search), document.querySelector("main")];
document.querySelector("textarea").onkeydown = async ({ target }) => {
  const body = JSON.stringify({ model: settings.get("model"), messages: [{ role: "user", content: target.value }] });
  const response = await fetch(settings.get("upstream") + "/chat/completions", { method: "POST", headers: { authorization: "Bearer " + settings.get("key") }, body });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [line, rest] = [main.appendChild(document.createElement("div")), ""];
  setInterval(() => {
    const events = rest.split("\\n\\n");
    rest = events.pop();
    const text = events.map((event) => (event.startsWith("data: {") && JSON.parse(event.slice(6)).choices[0]?.delta.content) || "").join("");
    if (!text) return;
    line.textContent += text;
    if (text.includes("\\n")) line = main.appendChild(document.createElement("div"));
    scrollTo(0, 1e9);
  }, 50);
  for (let read; !(read = await reader.read()).done; ) rest += read.value;
};
</script>`;

async function startStreamdownServer(upstream) {
  if (!existsSync(join(STREAMDOWN_DIRECTORY, "dist")))
    for (const args of [["install"], ["run", "build"]])
      execFileSync("npm", args, { cwd: STREAMDOWN_DIRECTORY, stdio: ["ignore", 2, 2] });
  const serveStatic = sirv(join(STREAMDOWN_DIRECTORY, "dist"));
  const server = createServer((request, response) =>
    request.url.startsWith("/bare")
      ? response.writeHead(200, { "content-type": "text/html" }).end(BASELINE_PAGE_HTML)
      : serveStatic(request, response),
  ).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const query = new URLSearchParams({ upstream: upstream.url, key: SIMULATOR_KEY, model: MODELS.horizon });
  return {
    upstream,
    url: `http://127.0.0.1:${server.address().port}/?${query}`,
    adapter: { composer: "textarea", done: `!document.querySelector("[aria-busy=true]")` },
  };
}

/** Makes `upstream` respond to the prompt "bench NAME" with that workload, at 200 deltas of 4 characters per second. */
export function installWorkloadResponses(upstream) {
  upstream.createDefaultResponse = (prompt) => ({
    ignoreOutputLimit: true,
    text: ANSWER_WORKLOADS[prompt.split(" ")[1]]?.(Number(prompt.split(" ")[2])) ?? "Short",
    charactersPerDelta: 4,
    deltasPerSecond: 200,
  });
}

export async function measureStreaming({ harness, upstream }) {
  installWorkloadResponses(upstream);
  const streamdownHarness = await startStreamdownServer(upstream);
  const defaultRunCount = Number(process.env.RUNS ?? 3);
  const measureWorkload = (targetHarness, workload, runCount = defaultRunCount) =>
    measureMedians(runCount, () => measureStream({ ...targetHarness, workload }));
  const [appMetrics, streamdownMetrics] = [
    await measureWorkload(harness, "answer20k"),
    await measureWorkload(streamdownHarness, "answer20k"),
  ];
  const [appCodeMetrics, streamdownCodeMetrics] = [
    await measureWorkload(harness, "code600", 1),
    await measureWorkload(streamdownHarness, "code600", 1),
  ];
  const baselineMetrics = await measureWorkload(
    { ...streamdownHarness, url: streamdownHarness.url.replace("/?", "/bare?") },
    "answer20k",
    1,
  );
  const longAnswerMetrics = await measureWorkload(harness, "answer80k", 1);
  const formatComparison = (key, format = formatMs, appResult = appMetrics, streamdownResult = streamdownMetrics) =>
    `${format(appResult[key])} (Streamdown ${format(streamdownResult[key])})`;
  return [
    [3, "Main-thread CPU, answer20k", formatComparison("mainCpuMs"), "half of Streamdown"],
    [
      3,
      "The same as bare text, in a page with no library",
      `${formatMs(baselineMetrics.mainCpuMs)}, at ${baselineMetrics.updatesPerSecond} updates a second`,
      "",
    ],
    [3, "Updates a second", formatComparison("updatesPerSecond", String), "no fewer"],
    [3, "Longest task", formatComparison("longestTaskMs"), "50 ms"],
    [3, "Whole-process CPU", formatComparison("processCpuMs"), "no higher"],
    [
      4,
      "Main-thread CPU, answer80k",
      `${formatMs(longAnswerMetrics.mainCpuMs)} (${(longAnswerMetrics.mainCpuMs / appMetrics.mainCpuMs).toFixed(1)}× row 3)`,
      "4.4× row 3",
    ],
    [
      4,
      "Main-thread CPU, code600",
      formatComparison("mainCpuMs", formatMs, appCodeMetrics, streamdownCodeMetrics),
      "a third of Streamdown",
    ],
  ];
}

/**
 * Compares the CPU cost of four concurrent answers with that of one. A phone displays one pane, and a desktop all four.
 */
export async function measureComparison({ harness, upstream }) {
  installWorkloadResponses(upstream);
  const beforeSend = async (page) => {
    for (let modelIndex = 0; modelIndex < 3; modelIndex++) {
      await page.getByRole("button", { name: "Attach and options" }).click();
      await page.getByRole("menuitem", { name: /^Compare/ }).click();
      await page.getByRole("grid").getByText("Horizon Pro", { exact: true }).click();
    }
  };
  const resultRows = [];
  for (const [name, device] of [
    ["phone", {}],
    ["desktop", { viewport: { width: 1360, height: 820 }, deviceScaleFactor: 1, isMobile: false }],
  ]) {
    const singleAnswerMetrics = await measureStream({ ...harness, device });
    const fourAnswerMetrics = await measureStream({ ...harness, device, beforeSend });
    resultRows.push([
      3,
      `Main-thread CPU, four answers at once, ${name}`,
      `${formatMs(fourAnswerMetrics.mainCpuMs)} (${(fourAnswerMetrics.mainCpuMs / singleAnswerMetrics.mainCpuMs).toFixed(1)}× one)`,
      "4× one",
    ]);
  }
  return resultRows;
}
