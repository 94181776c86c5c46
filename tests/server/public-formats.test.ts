// The snapshots pin formats that scripts, stored data and pages of an earlier release depend on. Update one only to add
// a key.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import SQLite from "better-sqlite3";
import { strFromU8, unzipSync } from "fflate";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createCitationDelta, createImageDelta } from "../simulator/completion";
import { Simulator } from "../simulator/simulator";
import { buildMessagesRequest, createAgentClient, runSampleSession } from "../support/agent-client";
import { ApiClient, buildChatRequest } from "../support/api-client";
import { describeKeySets } from "../support/key-sets";
import { createApprovalAgent, sendRequestForApproval } from "../support/pending-approvals";
import { startPushService } from "../support/push-service";
import { FIXTURE_DIRECTORY, readFixtureJson, startReleaseServer } from "../support/release-fixture";
import { createTestFixture } from "../support/test-fixture";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const releaseFixture = readFixtureJson("expected.json");
const conversationPaths = Object.keys(releaseFixture.responses).filter((path) =>
  path.startsWith("/api/conversations/"),
);
const projectPath = Object.keys(releaseFixture.responses).find((path) => path.startsWith("/api/projects/"));

let upstream, server, client, answer, failedAnswer, session;

const expectKeySets = (value, name?) => expect(describeKeySets(value)).toMatchSnapshot(name);
const groupByType = (events) => Object.groupBy(events, ({ type }) => type);
const fetchAll = (paths) => Promise.all(paths.map((path) => client.fetchJson(path)));
const patchResource = (path, body) => client.fetchJson(path, { method: "PATCH", body });

/** Returns the parsed JSON members of the archive `bytes`, by name. */
function readJsonMembers(bytes) {
  const jsonMembers = Object.entries(unzipSync(bytes)).filter(([name]) => name.endsWith(".json"));
  return Object.fromEntries(jsonMembers.map(([name, content]) => [name, JSON.parse(strFromU8(content))]));
}

const downloadArchive = async (apiClient) => (await apiClient.fetch("/api/export")).bytes();

beforeAll(async () => {
  upstream = await new Simulator().start();
  server = await startReleaseServer(upstream);
  client = Object.assign(new ApiClient(server), { cookie: releaseFixture.sessionCookie });
  await client.fetchJson("/api/models/sync", { method: "POST" });
  await client.updateSettings({ autoTitles: false, autoSummaries: false, dailyCapUsd: 50, monthlyCapUsd: 500 });

  upstream.enqueueResponse({
    reasoning: "Think first.",
    text: "A quokka.",
    lastDelta: { ...createCitationDelta(["https://example.com/", "Example"]), ...createImageDelta(PNG) },
  });
  answer = await client.sendAndWait("Draw a quokka", { model: MODELS.sage });
  upstream.enqueueResponse({ errorResponse: { status: 402, body: { error: { code: 402, message: "No credits" } } } });
  failedAnswer = await client.sendFollowUp(answer, "Draw another");
  session = await runSampleSession(await createAgentClient(client), upstream);
});
afterAll(() => Promise.all([server?.dispose(), upstream?.stop()]));

test("the archive keeps its members and their keys", async () => {
  const bytes = await downloadArchive(client);
  const memberNames = Object.keys(unzipSync(bytes)).map((name) => name.replace(/[\da-f]{64}/, "SHA256"));
  expect([...new Set(memberNames)].toSorted()).toMatchSnapshot("members");
  for (const [name, member] of Object.entries(readJsonMembers(bytes))) expectKeySets(member, name);
});

test("importing and exporting the release's archive keeps the value of every key", async () => {
  const archivePath = join(FIXTURE_DIRECTORY, "archive.zip");
  const fixture = await createTestFixture();
  expect(await fixture.server.runCli(["import", archivePath])).toMatchObject({ status: 0 });
  const originalMembers = readJsonMembers(readFileSync(archivePath));
  // Ignores `exportedAt` and each file's `createdAt`, which are the export time and the time at which this installation
  // stored the file.
  delete originalMembers["spchat.json"].exportedAt;
  for (const file of originalMembers["projects.json"].flatMap(({ files }) => files)) delete file.createdAt;
  expect(readJsonMembers(await downloadArchive(fixture.client))).toMatchObject(originalMembers);
});

test("a conversation's JSON export keeps its keys", async () => {
  const paths = [...conversationPaths, `/api/conversations/${answer.request.conversationId}`];
  expectKeySets(await fetchAll(paths.map((path) => `${path}/export?format=json`)));
});

test("a recording's export keeps its keys", async () => {
  const text = await (await client.fetch(`/api/xray/threads/${session.thread.id}/export`)).text();
  const lines = text.trim().split("\n");
  expectKeySets(lines.map((line) => JSON.parse(line)));
});

test("spchat usage keeps its JSON keys and its CSV header", async () => {
  expectKeySets(JSON.parse((await server.runCli(["usage", "--range", "all", "--json"])).stdout), "json");
  const csv = (await server.runCli(["usage", "--range", "all", "--csv"])).stdout;
  expect(csv.slice(1).split("\r\n")[0]).toMatchSnapshot("csv");
});

test("JSON columns keep their keys, and settings keep their names", () => {
  const parseColumn = (rows) => rows.map(({ json }) => JSON.parse(json));
  for (const column of ["conversations.options", "generations.error", "generations.citations", "models.definition"])
    expectKeySets(parseColumn(server.runSql(`select ${column} json from ${column.split(".")[0]}`)), column);
  expectKeySets(
    parseColumn(server.runSql("select json_group_object(name, json(value)) json from settings")),
    "settings",
  );
  const recordingsDb = new SQLite(join(server.dataDir, "recordings.db"), { readonly: true });
  onTestFinished(() => void recordingsDb.close());
  expectKeySets(parseColumn(recordingsDb.prepare("select facts json from turns").all()), "turns.facts");
});

test.for([
  "/api/conversations",
  "/api/models",
  "/api/security",
  "/api/tokens",
  "/api/usage?range=all",
  "/api/usage/activity?range=all",
  "/api/usage/key",
  "/api/backups",
  "/api/workspace",
  "/api/xray",
])("GET %s keeps its keys", async (path) => expectKeySets(await client.fetchJson(path)));

test("the responses about conversations, projects and files keep their keys", async () => {
  const answerPath = `/api/conversations/${answer.request.conversationId}`;
  expectKeySets(await fetchAll([...conversationPaths, answerPath]), "page");
  expectKeySets(await client.fetchJson(`${answerPath}/outline`), "outline");
  expectKeySets(await client.fetchJson(`${answerPath}/find`, { body: { query: "quokka" } }), "find");
  expectKeySets(await client.fetchJson(`/api/generations/${answer.id}/reasoning`), "reasoning");
  expectKeySets(await client.fetchJson("/api/search", { body: { query: "quokka" } }), "search");
  expectKeySets(await client.fetchJson(projectPath), "project");
  expectKeySets(await client.uploadFile("pixel.png", PNG), "upload");
  expectKeySets(await (await client.fetch(`/api/conversations/${randomUUID()}`)).json(), "error");
  const previews = conversationPaths.map((path) =>
    client.fetchJson("/api/context", { body: { conversationId: path.split("/").at(-1), model: MODELS.pocket } }),
  );
  expectKeySets(await Promise.all(previews), "context");
});

test("the X-ray responses keep their keys", async () => {
  const { thread, turns } = session;
  const turnPath = `/api/xray/turns/${turns.at(-1).id}`;
  expectKeySets(await client.fetchJson(`/api/xray/threads?source=${thread.sourceId}`), "threads");
  expectKeySets(await client.fetchJson(`/api/xray/threads/${thread.id}`), "thread");
  expectKeySets(await client.fetchJson(turnPath), "turn");
  expectKeySets(await client.fetchJson("/api/xray/search", { body: { query: "callers" } }), "search");
  const sections = ["system", "tools", "messages", "response", "raw"];
  expectKeySets(await fetchAll(sections.map((section) => `${turnPath}/content?section=${section}`)), "content");
});

test("the responses about a pending approval keep their keys", async () => {
  const agent = await createApprovalAgent(client);
  const approval = await sendRequestForApproval({ client, upstream }, agent, buildMessagesRequest("Hello"));
  expectKeySets((await client.fetchJson("/api/workspace")).holds, "workspace");
  expectKeySets(await client.fetchJson(approval.path), "review");
  await approval.reject();
});

test("generation events keep their keys", () => {
  const events = [...answer.events, ...failedAnswer.events];
  // Ignores `reasoning.end`, which is absent if the reasoning ends before the client subscribes to the stream.
  expectKeySets(groupByType(events.filter(({ type }) => type !== "reasoning.end")));
});

test("change events and the reservations of a running answer keep their keys", async () => {
  const changeStream = await client.openStream("/api/events");
  onTestFinished(() => changeStream.disconnect());
  upstream.enqueueResponse({ text: "Half", pauseAt: "text" });
  const runningAnswer = await (await client.send("Go on")).waitForText("Half");
  expectKeySets(await client.fetchJson("/api/usage/reservations"), "reservations");
  await client.cancelGeneration(runningAnswer.id);
  await client.fetchJson(`/api/conversations/${runningAnswer.request.conversationId}`, { method: "DELETE" });
  const types = ["connected", "spend.changed", "conversation.changed", "conversation.removed"];
  await changeStream.waitUntil(({ events }) => types.every((type) => type in groupByType(events)));
  expectKeySets(groupByType(changeStream.events.filter(({ type }) => types.includes(type))), "events");
});

test("every field of an update request is stored", async () => {
  const projectId = randomUUID();
  const projectChanges = { name: "Renamed", instructions: "Be brief.", modelId: MODELS.pocket };
  await client.fetchJson("/api/projects", { body: { id: projectId, name: "Formats" } });
  expect(await patchResource(`/api/projects/${projectId}`, projectChanges)).toMatchObject(projectChanges);

  const answers = [MODELS.swift, MODELS.sage].map((model) => ({ answerId: randomUUID(), model }));
  const request = { ...buildChatRequest("Compare", { model: undefined }), answers };
  await (await client.openStream("/api/chat/compare", { body: request })).waitForEnd();
  const path = `/api/conversations/${request.conversationId}`;
  const conversationChanges = { title: "Renamed", pinned: true, archived: true, projectId, options: { maxTokens: 99 } };
  const comparedAnswerIds = answers.map(({ answerId }) => answerId).toReversed();
  await patchResource(path, { ...conversationChanges, comparing: comparedAnswerIds });
  expect(await client.fetchJson(`${path}/export?format=json`)).toMatchObject({
    ...conversationChanges,
    comparing: comparedAnswerIds,
  });

  const preferences = { modelId: MODELS.keeper, favorite: true, pinned: true, allowDataCollection: true };
  expect((await patchResource("/api/models/marks", preferences)).marks).toContainEqual({
    ...preferences,
    lastUsedAt: null,
  });

  const { id } = await createAgentClient(client);
  const tokenChanges = { dailyCapUsd: 7, holding: true };
  await patchResource(`/api/tokens/${id}`, tokenChanges);
  expect(await client.fetchJson("/api/tokens")).toContainEqual(expect.objectContaining({ id, ...tokenChanges }));

  const { subscription, close } = await startPushService();
  onTestFinished(close);
  await patchResource("/api/push", { ...subscription, showsText: true });
  expect(await client.fetchJson("/api/push", { body: { endpoint: subscription.endpoint } })).toEqual({
    publicKey: expect.any(String),
    showsText: true,
  });
});
