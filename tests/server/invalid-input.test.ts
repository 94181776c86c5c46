import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { ROOT_DIRECTORY } from "../support/app-server";
import { buildChatRequest } from "../support/api-client";
import { allowContractViolations } from "../support/openrouter-contract";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const INVALID_VALUES = [null, true, -1, 1e308, "", "\0\ud800'\"%", "x".repeat(3000), [], [null], { toString: 1 }];
const MALFORMED_BODIES = [
  "",
  "{",
  "null",
  "[]",
  '"text"',
  "{}",
  "\uFEFF{}",
  "[".repeat(100_000),
  new Uint8Array([255, 254, 0]),
  `"${"x".repeat(600_000)}"`,
];
const QUERY_PARAMETER_NAMES =
  "before since cursor archived projectId conversationId model range tz format with limit section part source whole offset size".split(
    " ",
  );

const ROUTES = readdirSync(join(ROOT_DIRECTORY, "app"), { recursive: true })
  .filter((name) => name.endsWith("route.ts"))
  .flatMap((name) =>
    [...readFileSync(join(ROOT_DIRECTORY, "app", name), "utf8").matchAll(/\b(GET|POST|PATCH|DELETE) =/g)].map(
      ([, method]) => ({
        method,
        path: `/${dirname(name)}`,
      }),
    ),
  )
  // Excludes the routes that take no input and would end the session or make the test time out.
  .filter(({ path }) => !/^\/api\/(session|events|health\/stream|backups|export|models\/sync)$/.test(path));

/**
 * Yields a copy of `value` for each combination of a field, including nested fields, and a replacement from
 * `INVALID_VALUES`.
 */
function* generateMutations(value) {
  if (typeof value !== "object" || value === null) return;
  for (const key of Object.keys(value))
    for (const invalidValue of [...INVALID_VALUES, ...generateMutations(value[key])])
      yield Object.assign(structuredClone(value), { [key]: invalidValue });
}

async function listResponseErrors(responsePromise, label) {
  const response = await responsePromise;
  const text = await response.text();
  return response.ok || (response.status < 500 && JSON.parse(text).error.message)
    ? []
    : [`${label}: ${response.status} ${text}`];
}

test("no route responds to a malformed body, path or query with a server error", async () => {
  const { client } = fixture;
  const { id, request } = await client.sendAndWait("Something to aim at");
  const errors = [];
  expect(ROUTES.length).toBeGreaterThan(60);
  for (const { method, path } of ROUTES) {
    const resourceId =
      method === "DELETE" ? randomUUID() : path.includes("conversations") ? request.conversationId : id;
    const buildPath = (parameterValue) => path.replace(/\[+[^\]]+\]+/, parameterValue);
    const urls = [...new Set([resourceId, "%00", "0"].map(buildPath))];
    if (method === "GET")
      for (const invalidValue of ["", "-1", "1e999", "%00'%22", "%E0%A4%A"])
        urls.push(
          ...QUERY_PARAMETER_NAMES.filter(
            (name) =>
              readFileSync(join(ROOT_DIRECTORY, "app", path, "route.ts"), "utf8").includes(name) ||
              path.includes("usage"),
          ).map((name) => `${buildPath(resourceId)}?${name}=${invalidValue}`),
        );
    for (const url of urls)
      errors.push(...(await listResponseErrors(client.fetch(url, { method }), `${method} ${url}`)));
    if (method !== "GET")
      for (const [index, body] of MALFORMED_BODIES.entries())
        errors.push(
          ...(await listResponseErrors(
            client.fetch(buildPath(resourceId), { method, body }),
            `${method} ${path} body ${index}`,
          )),
        );
  }
  expect(errors).toEqual([]);
});

test("no request field of the wrong type causes a server error", async () => {
  // The proxy forwards an agent's malformed body, and upstream validates it.
  allowContractViolations(/^MessagesRequest/);
  const { client, server } = fixture;
  const firstAnswer = await client.sendAndWait("Something else to aim at");
  const [{ id, request }, sibling] = [firstAnswer, await client.regenerate(firstAnswer)];
  const [file, projectId, agent] = [
    await client.uploadFile("a.txt", "Words"),
    randomUUID(),
    await createAgentClient(client),
  ];
  const files = [{ id: file.id, name: file.name }];
  const options = { instructions: "Be brief", effort: "low", temperature: 1, maxTokens: 100 };
  const createAnswerFields = () => ({ answerId: randomUUID(), model: MODELS.swift });
  const validRequests = [
    ["POST /api/projects", { id: projectId, name: "One" }],
    [`PATCH /api/projects/${projectId}`, { name: "Two", instructions: "", modelId: MODELS.swift, addFiles: files }],
    ["POST /api/chat", buildChatRequest("Hi", { files, options, projectId: projectId, webSearch: false })],
    ["POST /api/chat/compare", buildChatRequest("Hi", { answers: [createAnswerFields(), createAnswerFields()] })],
    ["POST /api/chat/regenerate", { promptId: request.messageId, replaces: id, ...createAnswerFields() }],
    ["POST /api/chat/continue", { messageId: id, ...createAnswerFields() }],
    ["POST /api/context", { conversationId: request.conversationId, options }],
    ["PATCH /api/settings/prompts", { id, item: { name: "Ask", text: "Why?" } }],
    ["POST /api/chat/merge", { messageIds: [id, sibling.id], ...createAnswerFields() }],
    [
      `PATCH /api/conversations/${request.conversationId}`,
      { title: "T", pinned: false, options, projectId: projectId, comparing: null },
    ],
    [`POST /api/conversations/${request.conversationId}/find`, { query: "aim" }],
    [`POST /api/messages/${id}/fork`, { conversationId: randomUUID() }],
    ["POST /api/search", { query: "aim" }],
    ["POST /api/xray/search", { query: "aim" }],
    [`POST /api/xray/turns/${id}/replay`, { id: randomUUID(), model: MODELS.swift }],
    ["PATCH /api/models/marks", { modelId: MODELS.swift, favorite: true }],
    ["PATCH /api/push", { endpoint: "https://fcm.googleapis.com/x", keys: { p256dh: "a", auth: "b" } }],
    ["POST /api/tokens", { name: "Token", dailyCapUsd: 1 }],
    ["POST /login/passkey", { id: "a", rawId: "a", type: "public-key", response: {} }],
    ["PATCH /api/security/passkeys", { name: "Key", response: { id: "a", response: {} } }],
    [
      "PATCH /api/settings",
      {
        timeZone: "UTC",
        historyCapTokens: 64_000,
        aliases: [{ id, name: "a", modelId: "b" }],
        memory: [{ id, text: "Note" }],
      },
    ],
  ];
  const errors = [];
  for (const [route, validBody] of validRequests) {
    const [method, path] = route.split(" ");
    // Ids are regenerated for each request. Otherwise all requests after the first would be treated as duplicates and
    // not be processed.
    const idPattern =
      path.startsWith("/api/chat") || path.endsWith("/fork")
        ? /("(?:answerId|conversationId)":|(?<="conversationId".*)"messageId":)"[\da-f-]{36}"/g
        : /$^/;
    const sendRequest = (body) =>
      client.fetch(path, {
        method,
        body: JSON.stringify(body).replace(idPattern, (_, name) => `${name}"${randomUUID()}"`),
      });
    if (!/passkey|push|replay/.test(path)) expect((await sendRequest(validBody)).ok, route).toBe(true);
    for (const body of generateMutations(validBody))
      errors.push(...(await listResponseErrors(sendRequest(body), `${route} ${JSON.stringify(body).slice(0, 300)}`)));
  }
  for (const body of generateMutations(buildMessagesRequest("Hi", { n: 1, provider: {}, metadata: { user_id: "{}" } })))
    errors.push(
      ...(await listResponseErrors(
        agent.post(body, { path: "/v1/messages", headers: { "x-claude-code-session-id": "" } }),
        JSON.stringify(body).slice(0, 300),
      )),
    );
  expect(errors).toEqual([]);
  expect(server.output).not.toMatch(/"level":"(error|warn)"/);
});
