import { PING_INTERVAL_MS } from "@/protocol/stream-events";
import type { Session, SessionStore } from "../auth/session-store";

export type EventSource = (signal: AbortSignal) => AsyncGenerator<object[]>;

/** Streams the events of `source` as server-sent events, with backpressure. The stream closes when `session` ends. */
export function createEventStreamResponse(source: EventSource, sessionStore: SessionStore, session: Session): Response {
  const encoder = new TextEncoder();
  const abortController = new AbortController();
  const batches = source(abortController.signal);

  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const closeIfSignedOut = () => {
        if (sessionStore.find(session.token)) return;
        abortController.abort();
        controller.close();
      };
      const unsubscribe = sessionStore.onRevoke(closeIfSignedOut);
      const pingTimer = setInterval(() => {
        if (controller.desiredSize) controller.enqueue(encoder.encode(": ping\n\n"));
        // Polls the session, because `spchat password` ends sessions from another process without notifying listeners.
        closeIfSignedOut();
      }, PING_INTERVAL_MS);
      abortController.signal.addEventListener("abort", () => {
        unsubscribe();
        clearInterval(pingTimer);
      });
    },
    async pull(controller) {
      const { done, value } = await batches.next().catch((error: unknown) => {
        abortController.abort();
        throw error;
      });
      if (abortController.signal.aborted) return;
      if (done) {
        abortController.abort();
        controller.close();
      } else {
        controller.enqueue(encoder.encode(value.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")));
      }
    },
    cancel: () => abortController.abort(),
  });

  // `no-transform` disables compression, which would buffer the stream.
  const headers = {
    "content-type": "text/event-stream; charset=utf-8",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  };
  return new Response(body, { headers });
}
