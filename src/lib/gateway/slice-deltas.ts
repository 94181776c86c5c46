import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { GatewayEvent } from "./types";

const MAX_DELTA_CHARACTERS = 64_000;

/**
 * Splits each text delta into slices of about `MAX_DELTA_CHARACTERS`, and yields to the event loop between slices,
 * until `signal` aborts.
 */
export async function* sliceDeltas(events: Iterable<GatewayEvent>, signal: AbortSignal): AsyncGenerator<GatewayEvent> {
  for (const event of events) {
    if (event.type !== "content.delta" && event.type !== "reasoning.delta") {
      yield event;
      continue;
    }
    const { type, text } = event;
    for (let start = 0; start < text.length && !signal.aborted;) {
      if (start > 0) await yieldToEventLoop();
      const maxEnd = start + MAX_DELTA_CHARACTERS;
      // Extends the slice by one code unit if `maxEnd` would split a surrogate pair.
      const end = (text.codePointAt(maxEnd - 1) ?? 0) > 0xffff ? maxEnd + 1 : maxEnd;
      yield { type, text: text.slice(start, end) };
      start = end;
    }
  }
}
