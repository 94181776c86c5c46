// HTTP proxy for all browser traffic. It forwards requests to the listed loopback origins, rejects all others with 403,
// counts bytes and simulates a slow network. Unlike DevTools throttling it covers workers and service workers, and
// unlike request interception it keeps the HTTP cache enabled.
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export const SLOW_4G = { bitsPerSecond: 1_600_000, latencyMs: 150 };
const SLICE_BYTES = 4096;

function parseLoopbackOrigin(urlText) {
  const url = new URL(urlText);
  if (url.protocol !== "http:" || !["127.0.0.1", "localhost"].includes(url.hostname))
    throw new Error(`Expected a plain-HTTP loopback URL, got ${urlText}`);
  return url.origin;
}

export async function startThrottlingProxy({ port, allowedUrls }) {
  const allowedOrigins = new Set(allowedUrls.map(parseLoopbackOrigin));
  const proxy = { throttle: null, log: [], blockedHosts: new Set() };
  let availableAt = 0;

  async function forwardRequest(request, response, url) {
    const entry = { path: url.pathname, bytes: 0, startedAt: Date.now(), endedAt: null };
    proxy.log.push(entry);
    response.on("close", () => {
      entry.endedAt = Date.now();
    });
    const { throttle } = proxy;
    if (throttle) await sleep(throttle.latencyMs);
    const { "proxy-connection": _, ...headers } = request.headers;
    const upstreamResponse = await new Promise((resolve, reject) => {
      const upstreamRequest = http.request(
        { host: "127.0.0.1", port: url.port, path: url.pathname + url.search, method: request.method, headers },
        resolve,
      );
      upstreamRequest.on("error", reject);
      response.on("close", () => {
        if (!response.writableFinished) upstreamRequest.destroy();
      });
      request.pipe(upstreamRequest);
    });
    Object.assign(entry, {
      status: upstreamResponse.statusCode,
      type: upstreamResponse.headers["content-type"] ?? "",
      encoding: upstreamResponse.headers["content-encoding"],
    });
    response.writeHead(upstreamResponse.statusCode, upstreamResponse.rawHeaders).flushHeaders();
    for await (const chunk of upstreamResponse) {
      for (let offset = 0; offset < chunk.length; offset += throttle ? SLICE_BYTES : chunk.length) {
        const slice = throttle ? chunk.subarray(offset, offset + SLICE_BYTES) : chunk;
        if (throttle) {
          // All responses share the bandwidth limit. The 5 ms tolerance compensates for late timers.
          availableAt = Math.max(availableAt, performance.now() - 5) + (slice.length * 8000) / throttle.bitsPerSecond;
          if (availableAt > performance.now()) await sleep(availableAt - performance.now());
        }
        entry.bytes += slice.length;
        response.write(slice);
      }
    }
    response.end();
  }

  const server = http.createServer((request, response) => {
    const url = URL.canParse(request.url) ? new URL(request.url) : null;
    if (url && allowedOrigins.has(url.origin))
      return void forwardRequest(request, response, url).catch(() => response.destroy());
    proxy.blockedHosts.add(url?.host ?? request.url);
    response.writeHead(403).end();
  });
  server.on("connect", (request, socket) => {
    proxy.blockedHosts.add(request.url);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await new Promise((resolve, reject) => server.once("error", reject).listen(port, "127.0.0.1", resolve));
  return Object.assign(proxy, {
    port: server.address().port,
    close: () => {
      server.closeAllConnections();
      server.close();
    },
  });
}
