// Preloaded into a server process. Each line on stdin is a number of milliseconds by which its clock advances.
import { subscribe } from "node:diagnostics_channel";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread } from "node:worker_threads";

function installClock() {
  let offsetMs = 0;
  const { now: getRealTime } = Date;
  const { setTimeout: setRealTimeout, clearTimeout: clearRealTimeout } = globalThis;
  const pendingTimers = new Map();

  Date.now = () => getRealTime() + offsetMs;
  const setTrackedTimeout = (callback, delayMs = 0, ...args) => {
    const runCallback = () => {
      pendingTimers.delete(timer);
      callback(...args);
    };
    const timer = setRealTimeout(runCallback, delayMs);
    pendingTimers.set(timer, { run: runCallback, dueAt: Date.now() + delayMs });
    return timer;
  };
  globalThis.setTimeout = Object.defineProperties(setTrackedTimeout, Object.getOwnPropertyDescriptors(setRealTimeout));
  globalThis.clearTimeout = (timer) => {
    pendingTimers.delete(timer);
    clearRealTimeout(timer);
  };

  const openRequests = new Set();
  subscribe("http.client.request.created", ({ request }) => {
    openRequests.add(request);
    request.once("close", () => openRequests.delete(request));
  });
  // Waits until `openRequests` is empty, because a periodic task schedules its next run only after its upstream request
  // has ended.
  const waitForRequests = async () => {
    while (openRequests.size > 0) await sleep(10);
  };

  createInterface({ input: process.stdin }).on("line", async (line) => {
    await waitForRequests();
    offsetMs += Number(line);
    for (const [timer, { run: runCallback, dueAt }] of [...pendingTimers]) {
      if (dueAt > Date.now() || !pendingTimers.has(timer)) continue;
      clearRealTimeout(timer);
      runCallback();
    }
    await waitForRequests();
    process.stdout.write("clock advanced\n");
  });
  process.stdin.unref();
}

if (isMainThread && process.argv.includes("serve")) installClock();
