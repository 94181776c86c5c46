import { PING_INTERVAL_MS } from "@/protocol/stream-events";
import { readText, throwNetworkError, type ApiRequest } from "./http-client";

// Two ping intervals plus a margin of 5 seconds.
const IDLE_TIMEOUT_MS = 2 * PING_INTERVAL_MS + 5000;

export const loadEventParser = () => import("eventsource-parser").catch(throwNetworkError);

/**
 * Reads the SSE stream at `path` and calls `onEvents` once per network chunk with the parsed events. Resolves when the
 * server ends the stream.
 */
export function readEvents<Event>(
  path: string,
  options: ApiRequest & { signal: AbortSignal },
  onEvents: (events: Event[]) => unknown,
): Promise<void> {
  const events: Event[] = [];
  // The parser loads while the request is in flight, so it is outside the first load and does not delay a prompt.
  const parserPromise = loadEventParser().then(({ createParser }) =>
    createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) }),
  );
  // The first chunk rethrows a load failure. If the request fails before that chunk, its own error is reported.
  parserPromise.catch(() => {});
  return readText(path, { ...options, timeoutMs: IDLE_TIMEOUT_MS }, async (text) => {
    (await parserPromise).feed(text);
    if (events.length > 0 && !options.signal.aborted) await onEvents(events.splice(0));
  });
}
