import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { request as rawRequest } from "node:http";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { setSharedApp } from "@/lib/http/shared-app";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { PASSWORD, ROOT_DIRECTORY } from "../support/app-server";
import { buildChatRequest, ApiClient } from "../support/api-client";
import { withServices } from "../support/seed";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

const listFilesRecursively = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
const listProtectedFiles = (name) =>
  listFilesRecursively(join(ROOT_DIRECTORY, "app")).filter(
    (file) => file.endsWith(`/${name}`) && !file.includes("/app/login/"),
  );
const toRoutePath = (file) =>
  dirname(file)
    .slice(join(ROOT_DIRECTORY, "app").length)
    .replace(/\[+[^\]]+\]+/g, randomUUID()) || "/";

test("every method returns 401 to an unauthenticated client, on every route and on unknown paths", async () => {
  const unauthenticatedClient = new ApiClient(fixture.server);
  const paths = [...listProtectedFiles("route.ts").map(toRoutePath), "/api", "/api/nothing/here", "/api/models.json"];
  expect(paths.length).toBeGreaterThan(15);
  for (const cookie of ["", "spchat_session=made-up"]) {
    for (const path of paths) {
      for (const method of METHODS)
        expect(
          (await unauthenticatedClient.fetch(path, { method, headers: { cookie } })).status,
          `${method} ${path}`,
        ).toBe(401);
    }
  }
  expect(await unauthenticatedClient.fetchError("/api/models")).toEqual({
    status: 401,
    code: "UNAUTHENTICATED",
    message: "Sign in first.",
    retryable: false,
  });
});

test("each handler rejects an unauthenticated request without the security middleware", async () => {
  withServices(fixture.server, setSharedApp);
  for (const file of listProtectedFiles("route.ts")) {
    for (const [method, handler] of Object.entries(await import(file))) {
      const response = await handler(new Request(fixture.server.url, { method }), { params: Promise.resolve({}) });
      expect(response.status, `${method} ${file}`).toBe(401);
    }
  }
});

test("every page redirects an unauthenticated client to /login, and path traversal does not bypass authentication", async () => {
  for (const path of listProtectedFiles("page.tsx").map(toRoutePath)) {
    expect(
      (await new ApiClient(fixture.server).fetch(path, { headers: { rsc: "1" } })).headers.get("location"),
    ).toMatch(/^\/login/);
  }
  for (const path of ["/login/../api/models", "/_next/static/../../api/models", "/login/%2e%2e/api/models"]) {
    const response = await new Promise((resolve) =>
      rawRequest({ host: "127.0.0.1", port: fixture.server.env.PORT, path }, resolve).end(),
    );
    expect(response.resume().statusCode, path).toBe(401);
  }
});

test("a cross-origin mutation or sign-in request is rejected with 403", async () => {
  const { client } = fixture;
  const crossOriginHeaders = [
    { origin: "https://blog.example.com" },
    { origin: "" },
    { "sec-fetch-site": "same-site" },
    { "sec-fetch-site": "cross-site" },
  ];
  for (const headers of crossOriginHeaders) {
    expect((await client.fetch("/api/chat", { body: buildChatRequest("Forged"), headers })).status).toBe(403);
    expect((await client.fetch("/login/password", { body: { password: PASSWORD }, headers })).status).toBe(403);
  }
  expect(fixture.upstream.findCalls("Forged")).toEqual([]);
});

test("pages have a strict Content-Security-Policy with a per-response nonce on every inline script, and data is never cached", async () => {
  const [firstResponse, secondResponse] = await Promise.all([fixture.client.fetch("/"), fixture.client.fetch("/")]);
  const contentSecurityPolicy = firstResponse.headers.get("content-security-policy");
  const nonce = /script-src 'self' 'nonce-([^']+)';/.exec(contentSecurityPolicy)[1];
  expect(contentSecurityPolicy).toMatch(/^default-src 'none'.*img-src 'self' blob: data:.*frame-ancestors 'none'$/);
  expect(secondResponse.headers.get("content-security-policy")).not.toContain(nonce);
  for (const [tag] of (await firstResponse.text()).matchAll(/<script(?![^>]* src=)[^>]*>/g))
    expect(tag).toContain(nonce);
  expect(Object.fromEntries(firstResponse.headers)).toMatchObject({
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "same-origin",
  });
  for (const response of [firstResponse, await fixture.client.fetch("/api/conversations")])
    expect(response.headers.get("cache-control")).toContain("no-store");
});

test("the API key appears in no response, log, recording or database row, even when upstream echoes it", async () => {
  const { client, upstream, server } = fixture;
  const textWithKey = `Bad token ${SIMULATOR_KEY}.`;
  const mockResponses = [
    { text: textWithKey, reasoning: textWithKey, charactersPerDelta: 3 },
    {
      text: "See",
      lastDelta: {
        annotations: [{ url_citation: { url: `https://example.com/${SIMULATOR_KEY}`, title: textWithKey } }],
      },
    },
    { errorResponse: { status: 400, body: { error: { code: 400, message: textWithKey } } } },
    {
      errorResponse: {
        status: 400,
        body: {
          error: {
            code: 400,
            message: "Provider returned error",
            metadata: { raw: JSON.stringify({ message: textWithKey }) },
          },
        },
      },
    },
  ];
  const responseTexts = [];
  for (const mockResponse of mockResponses) {
    void upstream.enqueueResponse(mockResponse);
    const answer = await client.sendAndWait("What is my key?");
    expect(JSON.stringify(answer.events)).toContain("[redacted]");
    responseTexts.push(
      answer.text,
      answer.joinEventText("reasoning.delta"),
      JSON.stringify([answer.events, await client.getConversation(answer)]),
    );
  }
  upstream.catalog[0].description = textWithKey;
  await client.fetchJson("/api/models/sync", { method: "POST" });
  for (const path of ["/", "/api/models", "/api/workspace"])
    responseTexts.push(await (await client.fetch(path)).text());

  await expect
    .poll(async () => (await client.fetchJson("/api/xray/search", { body: { query: "key" } })).length)
    .toBe(mockResponses.length);
  // Recordings are compressed on disk, so they are also checked through the export route.
  let recordingExports = "";
  for (const { id } of server.runSql("select id from conversations"))
    recordingExports += await (await client.fetch(`/api/xray/threads/${id}/export`)).text();
  expect(recordingExports).toContain("[redacted]");
  const files = listFilesRecursively(server.dataDir);
  for (const text of [
    ...responseTexts,
    recordingExports,
    server.output,
    ...files.map((file) => readFileSync(file, "latin1")),
  ])
    expect(text.includes(SIMULATOR_KEY.slice(9))).toBe(false);
  expect(server.output).not.toContain("What is my key?");
});

test("invalid input returns a 4xx status with a specific message", async () => {
  const { client } = fixture;
  const fetchChatError = (body) => client.fetchError("/api/chat", { body });
  expect(await fetchChatError("{oops")).toMatchObject({ status: 400, message: "The body must be JSON." });
  expect(await fetchChatError(buildChatRequest("  "))).toMatchObject({
    status: 400,
    message: "text: must not be empty.",
  });
  expect(await fetchChatError(buildChatRequest("Hi", { messageId: "7" }))).toMatchObject({
    status: 400,
    message: "messageId: must be a UUID.",
  });
  expect(await fetchChatError(buildChatRequest("Hi", { parentId: randomUUID() }))).toMatchObject({ status: 404 });
  expect(await fetchChatError(buildChatRequest("x".repeat(2_000_001)))).toMatchObject({
    status: 400,
    message: expect.stringContaining("2,000,000"),
  });
  expect(await client.fetchError("/api/search", { body: { query: "x".repeat(600_000) } })).toMatchObject({
    status: 413,
  });
  expect(await client.fetchError("/api/nothing")).toMatchObject({ status: 404, code: "NOT_FOUND" });
});

test("a request with an Upgrade header, as curl --http2 sends, still requires authentication", async () => {
  const options = {
    host: "127.0.0.1",
    port: fixture.server.env.PORT,
    path: "/api/models",
    headers: { connection: "upgrade", upgrade: "h2c" },
  };
  await fixture.client.fetchJson("/api/models");
  expect((await new Promise((resolve) => rawRequest(options, resolve).end())).resume().statusCode).toBe(401);
});
