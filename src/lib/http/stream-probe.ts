import { setTimeout as sleep } from "node:timers/promises";

export const PROBE_EVENT_COUNT = 4;
export const PROBE_INTERVAL_MS = 400;

/**
 * Yields `PROBE_EVENT_COUNT` events, `PROBE_INTERVAL_MS` apart, so that `spchat doctor` can detect a buffering proxy
 * without a billed request.
 */
export async function* generateProbeEvents(): AsyncGenerator<object[]> {
  for (let tick = 1; tick <= PROBE_EVENT_COUNT; tick++) {
    yield [{ type: "tick", tick }];
    if (tick < PROBE_EVENT_COUNT) await sleep(PROBE_INTERVAL_MS);
  }
}
