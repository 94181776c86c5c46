// Measures a chat page in a browser, through an adapter (see adapter.ts).
import { mkdtempSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { SLOW_4G, startThrottlingProxy } from "./throttling-proxy.mjs";
import { ANSWER_END, CONVERSATION_END, createConversationWorkload } from "./workloads.mjs";

const PHONE_CONTEXT_OPTIONS = {
  viewport: { width: 390, height: 844 },
  deviceScaleFactor: 3,
  isMobile: true,
  hasTouch: true,
  locale: "en-US",
};
const DEFAULT_OPTIONS = { linkPort: 0, timeoutMs: 180_000 };
const sumValues = (values) => values.reduce((a, b) => a + b, 0);

async function waitUntil(predicate, description, timeoutMs, intervalMs = 50) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(intervalMs)) {
    const value = await predicate();
    if (value) return value;
  }
  throw new Error(`Timed out after ${timeoutMs} ms waiting for ${description}`);
}

// Runs `callback` in a browser with a new on-disk profile, so that the HTTP and code caches behave as they do for a
// user.
export async function withBrowser(overrides, callback) {
  const options = { ...DEFAULT_OPTIONS, ...overrides };
  const proxy = await startThrottlingProxy({
    port: options.linkPort,
    allowedUrls: [options.url, options.upstream.url],
  });
  const profileDirectory = mkdtempSync(join(tmpdir(), "chat-bench-"));
  let context;
  try {
    context = await chromium.launchPersistentContext(profileDirectory, {
      ...PHONE_CONTEXT_OPTIONS,
      ...options.device,
      executablePath: process.env.CHROMIUM,
      args: [
        `--proxy-server=http://127.0.0.1:${proxy.port}`,
        "--proxy-bypass-list=<-loopback>",
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    });
    context.setDefaultTimeout(options.timeoutMs);
    await options.adapter.prepare?.({ context, url: options.url });
    return { ...(await callback(context, proxy)), loadAverage: Number(loadavg()[0].toFixed(1)) };
  } finally {
    await context?.close();
    proxy.close();
    rmSync(profileDirectory, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function openTab(context, cpuSlowdown = 1) {
  const page = await context.newPage();
  const cdp = await context.newCDPSession(page);
  await cdp.send("Performance.enable", { timeDomain: "threadTicks" });
  if (cpuSlowdown > 1) await cdp.send("Emulation.setCPUThrottlingRate", { rate: cpuSlowdown });
  const getMetrics = async () =>
    Object.fromEntries((await cdp.send("Performance.getMetrics")).metrics.map((metric) => [metric.name, metric.value]));
  return { page, cdp, getMetrics };
}

// Waits until the renderer process, including workers, uses under 15% of a core for 500 ms, or until `timeoutMs` has
// elapsed.
async function waitForIdle(tab, timeoutMs) {
  const deadline = Date.now() + timeoutMs;
  for (let startMetrics = await tab.getMetrics(); ;) {
    await sleep(500);
    const endMetrics = await tab.getMetrics();
    const isIdle = endMetrics.ProcessTime - startMetrics.ProcessTime < 0.075;
    if (isIdle || Date.now() > deadline) return { ...endMetrics, isIdle };
    startMetrics = endMetrics;
  }
}

function computeCpuUsage(startMetrics, endMetrics) {
  const computeDeltaMs = (key) => Math.round((endMetrics[key] - (startMetrics[key] ?? 0)) * 1000);
  return {
    mainCpuMs: computeDeltaMs("TaskDuration"),
    scriptMs: computeDeltaMs("ScriptDuration"),
    layoutMs: computeDeltaMs("LayoutDuration"),
    styleMs: computeDeltaMs("RecalcStyleDuration"),
    processCpuMs: computeDeltaMs("ProcessTime"),
    isIdle: endMetrics.isIdle,
  };
}

async function measureFootprint(tab) {
  await tab.cdp.send("HeapProfiler.collectGarbage");
  const heapMB = Number(((await tab.getMetrics()).JSHeapUsedSize / 1e6).toFixed(1));
  return { heapMB, domElements: await tab.page.evaluate(() => document.getElementsByTagName("*").length) };
}

// Starts a trace, and returns a function that stops it and summarizes task durations. These are in thread CPU time,
// which other load on the machine does not affect.
async function startTaskTrace(cdp) {
  const taskTimesByThread = new Map();
  const mainThreadKeys = [];
  cdp.on("Tracing.dataCollected", ({ value }) => {
    for (const event of value) {
      const key = `${event.pid}/${event.tid}`;
      if (event.name === "thread_name" && event.args.name === "CrRendererMain") mainThreadKeys.push(key);
      if (event.name !== "RunTask" || !event.tdur) continue;
      if (!taskTimesByThread.has(key)) taskTimesByThread.set(key, []);
      taskTimesByThread.get(key).push(event.tdur / 1000);
    }
  });
  await cdp.send("Tracing.start", {
    traceConfig: {
      recordMode: "recordAsMuchAsPossible",
      includedCategories: ["disabled-by-default-devtools.timeline"],
      excludedCategories: ["*"],
    },
  });
  return async () => {
    const tracingComplete = new Promise((resolve) => cdp.once("Tracing.tracingComplete", resolve));
    await cdp.send("Tracing.end");
    const { dataLossOccurred } = await tracingComplete;
    const taskTimesMs = mainThreadKeys
      .map((key) => taskTimesByThread.get(key) ?? [])
      .sort((a, b) => sumValues(b) - sumValues(a))[0];
    if (!taskTimesMs?.length || dataLossOccurred)
      throw new Error("The trace has no main-thread tasks, or reports dataLossOccurred.");
    return {
      longestTaskMs: Math.round(taskTimesMs.reduce((a, b) => Math.max(a, b))),
      tasksOver16Ms: taskTimesMs.filter((durationMs) => durationMs > 16.7).length,
      tasksOver50Ms: taskTimesMs.filter((durationMs) => durationMs > 50).length,
      tracedCpuMs: Math.round(sumValues(taskTimesMs)),
    };
  };
}

// Navigates to `url`, and measures the time until the first frame after `condition` (source text evaluated in the page)
// becomes true. If the app reloads, the last document is measured.
async function measureNavigation(tab, proxy, url, condition, timeoutMs) {
  await tab.page.addInitScript(`{
    const timer = setInterval(() => {
      if (!document.body || !(${condition})) return;
      clearInterval(timer);
      requestAnimationFrame(() => setTimeout(() => { window.benchReadyAt = Date.now(); }));
    }, 20);
  }`);
  const getReadyTime = () =>
    tab.page
      .evaluate(() => window.benchReadyAt)
      .catch((error) => {
        if (!/context was destroyed/.test(error.message)) throw error;
      });
  proxy.log.length = 0;
  const startedAt = Date.now();
  await tab.page.goto(url, { waitUntil: "commit" });
  await waitUntil(getReadyTime, "the page to be ready", timeoutMs, 100);
  // Event streams stay open by design, so they do not count as network activity.
  const isNetworkIdle = () =>
    proxy.log.every((entry) => (entry.endedAt ? Date.now() - entry.endedAt > 700 : /event-stream/.test(entry.type)));
  await waitUntil(isNetworkIdle, "the network to be idle", 30_000).catch(() => {});
  const readyAt = await waitUntil(getReadyTime, "the page to be ready", timeoutMs, 100);
  const entriesBeforeReady = proxy.log.filter((entry) => entry.endedAt && entry.endedAt <= readyAt);
  const sumBytes = (entries, typePattern = /^/) =>
    sumValues(entries.filter((entry) => typePattern.test(entry.type)).map((entry) => entry.bytes));
  return {
    ms: readyAt - startedAt,
    requests: entriesBeforeReady.length,
    jsBytes: sumBytes(entriesBeforeReady, /javascript/),
    totalBytes: sumBytes(entriesBeforeReady),
    jsBytesWhenQuiet: sumBytes(proxy.log, /javascript/),
    totalBytesWhenQuiet: sumBytes(proxy.log),
  };
}

const buildComposerReadyExpression = ({ composer, ready }) =>
  `((el) => el && !el.disabled && !el.readOnly && el.checkVisibility())(document.querySelector(${JSON.stringify(composer)})) && (${ready ?? "() => true"})()`;

/** Measures the cold and warm time to a usable composer, with 4x CPU slowdown on a 1.6 Mbit/s, 150 ms network. */
export function measureLoad(overrides) {
  const options = { ...DEFAULT_OPTIONS, ...overrides };
  return withBrowser(options, async (context, proxy) => {
    const measureVisit = async (isThrottled) => {
      const tab = await openTab(context, isThrottled ? 4 : 1);
      proxy.throttle = isThrottled ? SLOW_4G : null;
      const result = await measureNavigation(
        tab,
        proxy,
        options.url,
        buildComposerReadyExpression(options.adapter),
        options.timeoutMs,
      );
      if (options.screenshot) await tab.page.screenshot({ path: options.screenshot });
      await tab.page.close();
      return result;
    };
    const coldResult = await measureVisit(true);
    await measureVisit(false); // V8 writes its code cache on the second visit
    const warmResult = await measureVisit(true);
    const prefixEntries = (prefix, result) => Object.entries(result).map(([key, value]) => [`${prefix}.${key}`, value]);
    return Object.fromEntries([...prefixEntries("cold", coldResult), ...prefixEntries("warm", warmResult)]);
  });
}

/** Measures the CPU cost of one streamed answer, from the send action until the page is idle, without throttling. */
export function measureStream(overrides) {
  const options = { ...DEFAULT_OPTIONS, workload: "answer20k", ...overrides };
  const { adapter, timeoutMs } = options;
  return withBrowser(options, async (context, proxy) => {
    const tab = await openTab(context);
    const { page } = tab;
    await measureNavigation(tab, proxy, options.url, buildComposerReadyExpression(adapter), timeoutMs);
    await options.beforeSend?.(page);
    const prompt = `bench ${options.workload} ${Date.now()}`;
    await page.fill(adapter.composer, prompt);
    // Counts the frames in which the DOM changes, because updating less often would also lower the CPU cost.
    await page.evaluate(() => {
      window.benchFrames = new Set();
      new MutationObserver(() => window.benchFrames.add(Math.floor(performance.now() / (1000 / 60)))).observe(
        document.body,
        { subtree: true, childList: true, characterData: true },
      );
    });
    await waitForIdle(tab, 5000);
    const stopTrace = await startTaskTrace(tab.cdp);
    const startMetrics = await tab.getMetrics();
    await (adapter.send ? adapter.send(page) : page.press(adapter.composer, "Enter"));

    // Polls the simulator while the stream runs, because polling the page would add to the page's CPU time.
    const findUpstreamCall = async () => options.upstream.findCalls(prompt)[0];
    await waitUntil(findUpstreamCall, "the app to call the simulator", 20_000);
    const upstreamCall = await waitUntil(
      () => findUpstreamCall().then((call) => call.endedAt && call),
      "the stream to end",
      timeoutMs,
      100,
    );
    if ((await upstreamCall.closed).aborted) throw new Error("the app dropped the upstream stream");
    await waitUntil(
      () => page.evaluate((endMarker) => document.body.textContent.includes(endMarker), ANSWER_END),
      "the end of the answer",
      timeoutMs,
    );
    const lagMs = Date.now() - upstreamCall.endedAt;
    if (adapter.done) await waitUntil(() => page.evaluate(adapter.done), "the done condition", timeoutMs);
    const endMetrics = await waitForIdle(tab, 15_000);
    const taskMetrics = await stopTrace();
    const streamMs = upstreamCall.endedAt - upstreamCall.startedAt;
    const { updates: updateCount, ...elementCounts } = await page.evaluate(() => {
      const countElements = (selector) => document.querySelectorAll(selector).length;
      return {
        updates: window.benchFrames.size,
        codeBlocks: countElements("pre"),
        codeSpans: countElements("pre span"),
        tables: countElements("table"),
        formulas: countElements("math") || countElements(".katex"),
      };
    });
    if (options.screenshot) await page.screenshot({ path: options.screenshot });
    const jsBytesByEnd = sumValues(
      proxy.log.filter((entry) => /javascript/.test(entry.type)).map((entry) => entry.bytes),
    );
    return {
      ...computeCpuUsage(startMetrics, endMetrics),
      ...taskMetrics,
      streamMs,
      lagMs,
      updatesPerSecond: Math.round((updateCount * 1000) / (streamMs + lagMs)),
      jsBytesByEnd,
      ...elementCounts,
      ...(await measureFootprint(tab)),
    };
  });
}

/** Measures opening a long conversation by URL, with the app's assets cached, until its last message is in the DOM. */
export function measureOpen(overrides) {
  const options = { ...DEFAULT_OPTIONS, messages: 2000, slow: false, ...overrides };
  const { adapter, timeoutMs } = options;
  if (!adapter.seed || !adapter.message) throw new Error("measureOpen requires `adapter.seed` and `adapter.message`.");
  return withBrowser(options, async (context, proxy) => {
    const firstTab = await openTab(context);
    await measureNavigation(firstTab, proxy, options.url, buildComposerReadyExpression(adapter), timeoutMs);
    const url = await adapter.seed({
      page: firstTab.page,
      context,
      url: options.url,
      conversation: createConversationWorkload(options.messages),
    });
    await firstTab.page.close();

    const tab = await openTab(context, options.slow ? 4 : 1);
    proxy.throttle = options.slow ? SLOW_4G : null;
    const stopTrace = await startTaskTrace(tab.cdp);
    const messagesExpression = `document.querySelectorAll(${JSON.stringify(adapter.message)})`;
    const lastMessageExpression = `[...${messagesExpression}].slice(-3).some((el) => el.textContent.includes('${CONVERSATION_END}'))`;
    const startedAt = Date.now();
    const { ms, totalBytes } = await measureNavigation(
      tab,
      proxy,
      url,
      `${buildComposerReadyExpression(adapter)} && ${lastMessageExpression}`,
      timeoutMs,
    );
    // CPU throttling busy-waits on the main thread, so CPU metrics are invalid when `options.slow` is set.
    const endMetrics = await waitForIdle(tab, options.slow ? 0 : timeoutMs);
    const idleMs = Date.now() - startedAt;
    const taskMetrics = await stopTrace();
    if (options.screenshot) await tab.page.screenshot({ path: options.screenshot });
    const cpuMetrics = options.slow ? {} : { idleMs, ...computeCpuUsage({}, endMetrics), ...taskMetrics };
    return {
      ms,
      totalBytes,
      ...cpuMetrics,
      messagesInDom: await tab.page.evaluate(`${messagesExpression}.length`),
      ...(await measureFootprint(tab)),
    };
  });
}

export function computeMedians(runs) {
  const keys = Object.keys(runs[0]).filter((key) => typeof runs[0][key] === "number");
  const result = Object.fromEntries(
    keys.map((key) => {
      const values = runs.map((run) => run[key]).sort((a, b) => a - b);
      return [key, (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2];
    }),
  );
  // A run that never became idle timed out, so its CPU metrics are lower bounds.
  return runs.some((run) => run.isIdle === false) ? { ...result, isIdle: false } : result;
}
