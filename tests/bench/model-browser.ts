import { setTimeout as sleep } from "node:timers/promises";
import { openTab, withBrowser } from "./measure.mjs";
import { computeMedian, formatMs } from "./statistics";

/**
 * Returns the time in ms from the `eventName` input event to the end of the first frame in which `selector` matches.
 */
export async function measureTimeToFrame(page, eventName, selector, performAction) {
  await page.evaluate(`window.benchTime = new Promise((resolve) => {
    addEventListener(${JSON.stringify(eventName)}, ({ timeStamp }) => {
      const check = () => {
        if (!document.querySelector(${JSON.stringify(selector)})) return requestAnimationFrame(check);
        // A MessageChannel task runs right after the frame, whereas a timer could be delayed by other tasks.
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - timeStamp);
        port2.postMessage(0);
      };
      requestAnimationFrame(check);
    }, { once: true, capture: true });
  }); 0`);
  await performAction();
  return page.evaluate("window.benchTime");
}

const QUERIES = ["sagge 4.5", "compass mini", "lumen/swift-2", "thinking", "quil 3"];

async function measureTyping(page, query) {
  await sleep(600);
  await page.focus("[role=combobox]");
  const durationsMs = [];
  for (const key of query) {
    await sleep(150);
    durationsMs.push(await measureTimeToFrame(page, "keydown", "body", () => page.keyboard.press(key)));
  }
  return durationsMs;
}

/** Calls `callback` once for each query, with a new page that is idle and has a 4x CPU slowdown. */
async function runInNewPages(context, url, callback) {
  const results = [];
  for (const query of QUERIES) {
    const { page, cdp } = await openTab(context);
    await page.goto(url);
    await sleep(2000);
    await cdp.send("Emulation.setCPUThrottlingRate", { rate: 4 });
    results.push(await callback(page, query));
    await page.close();
  }
  return results;
}

export const measureModelBrowser = (harness) =>
  withBrowser(harness, async (context) => {
    const openTimesMs = [];
    const keystrokeTimesByQuery = await runInNewPages(context, harness.url, async (page, query) => {
      const modelButtonBox = await page.locator("button:has-text('Model:')").boundingBox();
      openTimesMs.push(
        await measureTimeToFrame(page, "click", "[role=dialog]:not([hidden] *) [role=gridcell]", () =>
          page.touchscreen.tap(modelButtonBox.x + 100, modelButtonBox.y + 20),
        ),
      );
      return measureTyping(page, query);
    });
    return { openTimesMs, keystrokeTimesByQuery };
  });

// Baseline without libraries or search: each keystroke only replaces the text of one screen of rows.
const BASELINE_PAGE_HTML = `<meta name="viewport" content="width=device-width"><input role="combobox">
  ${`<p style="display:flex;flex-wrap:wrap;gap:8px">${"<span>word</span>".repeat(6)}</p>`.repeat(13)}
  <script>
    oninput = () => document.querySelectorAll("span").forEach((span) => (span.textContent = Math.random().toString(36)));
  </script>`;

const measureBaselinePage = (harness) =>
  withBrowser(harness, async (context) => ({
    keystrokeTimesByQuery: await runInNewPages(
      context,
      `data:text/html,${encodeURIComponent(BASELINE_PAGE_HTML)}`,
      measureTyping,
    ),
  }));

function formatKeystrokeTimes({ keystrokeTimesByQuery }) {
  const formatMedianAndMax = (durationsMs) =>
    `${formatMs(computeMedian(durationsMs))}, ${formatMs(Math.max(...durationsMs))}`;
  return `${formatMedianAndMax(keystrokeTimesByQuery.map(([firstKeystrokeMs]) => firstKeystrokeMs))}; ${formatMedianAndMax(keystrokeTimesByQuery.flatMap((durationsMs) => durationsMs.slice(1)))}`;
}

export async function compareModelBrowserWithBaseline({ harness }) {
  const [appResult, baselineResult] = [await measureModelBrowser(harness), await measureBaselinePage(harness)];
  return [
    [7, "Model browser, 4× slowdown, first opening", formatMs(computeMedian(appResult.openTimesMs)), "100 ms"],
    [7, "A page's first keystroke, median and worst; later ones", formatKeystrokeTimes(appResult), "50 ms"],
    [7, "The same in a bare page", formatKeystrokeTimes(baselineResult), "the floor"],
  ];
}
