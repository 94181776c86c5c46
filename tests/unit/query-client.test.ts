import { once } from "node:events";
import { createServer } from "node:http";
import { onlineManager, QueryObserver } from "@tanstack/react-query";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  defineJsonQuery,
  invalidateResource,
  invalidateResourceWhenIdle,
  mutateResource,
  queryClient,
} from "@/client/api/query-client";

vi.stubGlobal("document", { hidden: false });

/** Starts an HTTP server that appends each response to `responses` and leaves it open until the test ends it. */
async function startServer() {
  const responses = [];
  const server = createServer((_request, response) => responses.push(response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const waitForRequest = (index) => vi.waitUntil(() => responses[index]);
  return { url: `http://127.0.0.1:${server.address().port}`, responses, waitForRequest };
}

function observeQuery(query) {
  const observer = new QueryObserver(queryClient, query);
  const unsubscribe = observer.subscribe(() => {});
  onTestFinished(unsubscribe);
  return { observer, unsubscribe, getResult: () => observer.getCurrentResult() };
}

test("a query retries a network failure, but not an error response", async () => {
  const { url, waitForRequest, responses } = await startServer();
  const { getResult } = observeQuery(defineJsonQuery("usage", url));
  (await waitForRequest(0)).destroy();
  (await waitForRequest(1)).writeHead(404).end(JSON.stringify({ error: { code: "NOT_FOUND", message: "Deleted." } }));
  await expect.poll(() => getResult().error?.message).toBe("Deleted.");
  expect(responses).toHaveLength(2);
});

test("a query is sent while the browser reports that it is offline", async () => {
  onlineManager.setOnline(false);
  onTestFinished(() => onlineManager.setOnline(true));
  const { url, waitForRequest } = await startServer();
  const { getResult } = observeQuery(defineJsonQuery("usage", url));
  (await waitForRequest(0)).end("1");
  await expect.poll(() => getResult().data).toBe(1);
});

test("removing the last observer aborts the request and discards the data", async () => {
  const { url, waitForRequest } = await startServer();
  const query = defineJsonQuery("usage", url);
  const { getResult, unsubscribe } = observeQuery(query);
  (await waitForRequest(0)).end("1");
  await expect.poll(() => getResult().data).toBe(1);
  invalidateResource("usage");
  const response = await waitForRequest(1);
  unsubscribe();
  await once(response, "close");
  await expect.poll(() => queryClient.getQueryData(query.queryKey)).toBeUndefined();
});

test("a debounced query sends no request for a key that was replaced during the delay", async () => {
  const { url, waitForRequest } = await startServer();
  const getQuery = (text) => defineJsonQuery("search", `${url}/${text}`, { debounceMs: 20 });
  observeQuery(getQuery("a")).observer.setOptions(getQuery("ab"));
  expect((await waitForRequest(0)).req.url).toBe("/ab");
});

test("a mutation restarts the first request of its resource's query, and no other query", async () => {
  const [tokenServer, usageServer] = [await startServer(), await startServer()];
  const tokensQuery = observeQuery(defineJsonQuery("tokens", tokenServer.url));
  const usageQuery = observeQuery(defineJsonQuery("usage", usageServer.url));
  await tokenServer.waitForRequest(0);
  const usageResponse = await usageServer.waitForRequest(0);
  const mutationPromise = mutateResource("tokens", tokenServer.url, { method: "DELETE" });
  (await tokenServer.waitForRequest(1)).end();
  await mutationPromise;
  (await tokenServer.waitForRequest(2)).end('"after"');
  usageResponse.end('"first"');
  await expect.poll(() => [tokensQuery.getResult().data, usageQuery.getResult().data]).toEqual(["after", "first"]);
});

test("idle invalidations during a request let it complete, and then cause one more request", async () => {
  const { url, waitForRequest, responses } = await startServer();
  const { getResult } = observeQuery(defineJsonQuery("recordings", url));
  const firstResponse = await waitForRequest(0);
  for (let count = 0; count < 3; count++) invalidateResourceWhenIdle("recordings");
  firstResponse.end("1");
  const secondResponse = await waitForRequest(1);
  expect(getResult().data).toBe(1);
  secondResponse.end("2");
  await expect.poll(getResult).toMatchObject({ data: 2, isFetching: false });
  expect(responses).toHaveLength(2);
});
