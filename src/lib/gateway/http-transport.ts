import http, { type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";

// Statuses of an intermediate proxy that timed out or lost the connection. The model may have continued to generate.
const GATEWAY_TIMEOUT_STATUSES = [504, 520, 524];

/** Returns true if upstream may bill a request although it responded with the error status `status`. */
export const isBillableErrorStatus = (status = 0) => GATEWAY_TIMEOUT_STATUSES.includes(status);

// The idle timeout is 15 minutes, because a reasoning model can take 10 minutes to send its first token.
export const IDLE_TIMEOUT_MS = 15 * 60_000;

export interface HttpRequestOptions {
  /** JSON request body. The method is POST if it is set, otherwise GET. */
  body?: Buffer;
  headers?: OutgoingHttpHeaders;
  signals: AbortSignal[];
  onConnected?: () => void;
}

/**
 * Sends a request to `url` with `node:http`. `fetch` is unsuitable: it aborts a body after 5 idle minutes and does not
 * report whether the connection was established.
 */
export function sendHttpRequest(
  url: string,
  { body, headers, signals, onConnected }: HttpRequestOptions,
): Promise<IncomingMessage> {
  const isSecure = /^https:/i.test(url);
  return new Promise((resolve, reject) => {
    const request = (isSecure ? https : http).request(url, {
      method: body ? "POST" : "GET",
      timeout: IDLE_TIMEOUT_MS,
      headers: { ...headers, ...(body && { "content-type": "application/json" }) },
    });
    for (const signal of signals) {
      const abortRequest = () => request.destroy(new Error("aborted"));
      if (signal.aborted) abortRequest();
      signal.addEventListener("abort", abortRequest);
      request.once("close", () => signal.removeEventListener("abort", abortRequest));
    }
    request.on("timeout", () => request.destroy(new Error(`socket idle timeout after ${IDLE_TIMEOUT_MS} ms`)));
    request.on("response", resolve).on("error", reject);
    request.once("socket", (socket) => {
      if (request.reusedSocket) onConnected?.();
      else socket.once(isSecure ? "secureConnect" : "connect", () => onConnected?.());
    });
    request.end(body);
  });
}

export async function* observeChunks(
  response: AsyncIterable<Buffer>,
  observer: { onResponseChunk(chunk: Buffer): void } | undefined,
): AsyncGenerator<Buffer> {
  for await (const chunk of response) {
    observer?.onResponseChunk(chunk);
    yield chunk;
  }
}
