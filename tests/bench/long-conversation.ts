import { setTimeout as sleep } from "node:timers/promises";
import { measureOpen, openTab, withBrowser } from "./measure.mjs";
import { measureTimeToFrame } from "./model-browser";
import { computeMedian, measureMedians, formatMs, computePercentile } from "./statistics";
import { createConversationWorkload } from "./workloads.mjs";

/**
 * Returns the main-thread CPU time of each frame, and the scrolled distance, while touch gestures fling the message
 * list upwards.
 */
async function measureFlingFrames({ page, cdp }) {
  const events = [];
  cdp.on("Tracing.dataCollected", ({ value }) => value.forEach((event) => events.push(event)));
  await cdp.send("Tracing.start", {
    traceConfig: { includedCategories: ["disabled-by-default-devtools.timeline"], excludedCategories: ["*"] },
  });
  for (let flingIndex = 0; flingIndex < 12; flingIndex++) {
    const dispatchTouch = (type, y) =>
      cdp.send("Input.dispatchTouchEvent", { type, touchPoints: y ? [{ x: 8, y }] : [] });
    await dispatchTouch("touchStart", 120);
    for (let step = 1; step <= 8; step++) await dispatchTouch("touchMove", 120 + step * 65);
    await dispatchTouch("touchEnd");
    await sleep(500);
  }
  const tracingComplete = new Promise((resolve) => cdp.once("Tracing.tracingComplete", resolve));
  await cdp.send("Tracing.end");
  await tracingComplete;

  const commitEvents = events.filter(({ name }) => name === "Commit");
  const isOnMainThread = ({ pid, tid }) => pid === commitEvents[0].pid && tid === commitEvents[0].tid;
  const frameTimesMs = [0];
  for (const event of events.filter(isOnMainThread).sort((a, b) => a.ts - b.ts)) {
    if (event.name === "RunTask") frameTimesMs[frameTimesMs.length - 1] += (event.tdur ?? 0) / 1000;
    if (event.name === "Commit") frameTimesMs.push(0);
  }
  return {
    frames: frameTimesMs,
    scrolledPx: await page.evaluate(
      `((box) => box.scrollHeight - box.clientHeight - box.scrollTop)(document.querySelector("[aria-label=Messages]"))`,
    ),
  };
}

export async function measureLongConversation({ harness }) {
  const openMetrics = await measureMedians(5, () => measureOpen(harness));
  const {
    frames: frameTimesMs,
    scrolledPx,
    keys: keystrokeTimesMs,
  } = await withBrowser(harness, async (context) => {
    const tab = await openTab(context);
    await tab.page.goto(harness.adapter.seed({ conversation: createConversationWorkload() }));
    await sleep(4000);
    const flingResult = await measureFlingFrames(tab);
    await tab.cdp.send("Emulation.setCPUThrottlingRate", { rate: 4 });
    await tab.page.focus(harness.adapter.composer);
    const keystrokeTimesMs = [];
    for (const key of "How long does a keystroke take to show in here?") {
      await sleep(120);
      keystrokeTimesMs.push(await measureTimeToFrame(tab.page, "keydown", "body", () => tab.page.keyboard.press(key)));
    }
    return { ...flingResult, keys: keystrokeTimesMs };
  });
  return [
    [5, "Open 2,000 messages by address", formatMs(openMetrics.ms), "450 ms"],
    [5, "Elements in that page", openMetrics.domElements, "1,500"],
    [
      5,
      `Main thread per frame, p95, flinging ${Math.round(scrolledPx / 1000)},000 px`,
      formatMs(computePercentile(frameTimesMs, 0.95)),
      "16 ms",
    ],
    [
      5,
      "Keystroke, 4× slowdown (median, p95)",
      `${formatMs(computeMedian(keystrokeTimesMs))}, ${formatMs(computePercentile(keystrokeTimesMs, 0.95))}`,
      "50 ms",
    ],
  ];
}
