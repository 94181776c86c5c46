import { setImmediate } from "node:timers/promises";

const TIME_SLICE_MS = 5;

/** Text is folded and scanned this many characters at a time. */
export const CHUNK_CHARACTERS = 32_000;

/** Yields to the event loop every `TIME_SLICE_MS` during a long computation, so that live streams are not blocked. */
export class TimeSlice {
  private startedAt = performance.now();

  /** `signal` cancels the computation: `yieldIfElapsed` then rejects with an AbortError. */
  constructor(private readonly signal?: AbortSignal) {}

  async yieldIfElapsed(): Promise<void> {
    if (performance.now() - this.startedAt < TIME_SLICE_MS) return;
    await setImmediate(undefined, { signal: this.signal });
    this.startedAt = performance.now();
  }
}
