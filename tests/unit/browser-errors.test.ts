import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { fetchJson, toApiError } from "@/client/api/http-client";
import { readEvents } from "@/client/api/event-stream";
import { retryWithBackoff } from "@/client/api/retry";

vi.stubGlobal("document", { hidden: false });

/**
 * Starts a server that handles the nth request with the nth of `handlers`, and any further request with the last
 * handler.
 */
async function startServer(...handlers) {
  const state = { requestCount: 0, url: "" };
  const server = createServer((request, response) => {
    const handler = handlers[state.requestCount] ?? handlers.at(-1);
    state.requestCount++;
    handler(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  state.url = `http://127.0.0.1:${server.address().port}`;
  return state;
}

test("an exception in a stream handler is logged, closes the stream and is not retried", async () => {
  const consoleErrorSpy = vi.spyOn(console, "error").mockImplementation(() => {});
  const connectionCloseResolvers = Promise.withResolvers();
  const server = await startServer((response) =>
    response.on("close", connectionCloseResolvers.resolve).write("data: {}\n\n"),
  );
  const handlerError = new TypeError("event.text is undefined");
  const { signal } = new AbortController();
  const handleEvents = () => {
    throw handlerError;
  };
  await expect(retryWithBackoff(() => readEvents(server.url, { signal }, handleEvents))).rejects.toBe(handlerError);
  await connectionCloseResolvers.promise;
  expect(toApiError(handlerError)).toMatchObject({
    cause: handlerError,
    message: expect.stringContaining(handlerError.message),
  });
  expect(consoleErrorSpy.mock.calls).toEqual([[handlerError]]);
  expect(server.requestCount).toBe(1);
});

test("a broken connection and a gateway error are retried, and keep their cause", async () => {
  const dropConnection = (response) => response.destroy();
  const server = await startServer(
    dropConnection,
    (response) => response.write("{", () => response.destroy()),
    (response) => response.writeHead(502).end("Bad gateway"),
    (response) => response.end("42"),
    dropConnection,
  );
  expect(await retryWithBackoff(() => fetchJson(server.url))).toBe(42);
  await expect(fetchJson(server.url)).rejects.toMatchObject({
    details: { code: "NETWORK_ERROR" },
    cause: expect.any(TypeError),
  });
});

test("a rejection without the app's error body names its status and is not retried", async () => {
  const server = await startServer((response) => response.writeHead(431).end());
  await expect(retryWithBackoff(() => fetchJson(server.url))).rejects.toThrow("status 431");
});
