import { expect, onTestFinished, test, vi } from "vitest";
import { ApprovalQueue } from "@/lib/agent-proxy/approval-queue";
import { openDatabase } from "@/lib/db/database";
import { RetryingWriteQueue } from "@/lib/db/retrying-write-queue";
import { ChangeFeed } from "@/lib/core/change-feed";
import { RequestBody } from "@/lib/api-formats/request-body";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { startPushService } from "../support/push-service";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const listPendingRequests = async () => (await fixture.client.fetchJson("/api/workspace")).holds;

async function waitForPendingRequestPath() {
  await expect.poll(listPendingRequests).toHaveLength(1);
  return `/api/holds/${(await listPendingRequests())[0].id}`;
}

async function createApprovalRequiredAgent() {
  const agent = await createAgentClient(fixture.client);
  await fixture.client.fetchJson(`/api/tokens/${agent.id}`, { method: "PATCH", body: { holding: true } });
  return agent;
}

test("a pending request is forwarded only after approval, with its edits, and both versions are recorded", async () => {
  const { client, upstream } = fixture;
  const agent = await createAgentClient(client);
  await agent.sendTurn(buildMessagesRequest("Start"));
  const { thread } = await agent.waitForRecordedTurns(1);
  await client.fetchJson(`/api/xray/threads/${thread.id}`, { method: "PATCH", body: { holding: true } });
  const titleRequestFields = { output_config: { format: { schema: { properties: { title: {} } } } } };
  expect((await agent.sendTurn(buildMessagesRequest("Name this", titleRequestFields))).status).toBe(403);

  const originalJson = JSON.stringify(buildMessagesRequest("Delete everything", { system: "Be quick" }));
  const responsePromise = agent.sendTurn(originalJson);
  const path = await waitForPendingRequestPath();
  const { texts } = await client.fetchJson(path);
  expect(texts).toMatchObject([{ text: "Delete everything" }, { text: "Be quick" }]);
  for (const json of ['{"model": oops}', JSON.stringify(buildMessagesRequest("Hi", { model: "" }))])
    expect(await client.fetchError(path, { body: { json } })).toMatchObject({ status: 400 });
  await client.fetchJson(path, { body: { edits: [{ ...texts[0], text: "Delete nothing" }] } });
  expect((await responsePromise).status).toBe(200);
  expect(upstream.calls.map(({ prompt }) => prompt).slice(-2)).toEqual(["Start", "Delete nothing"]);

  const { id } = (await agent.waitForRecordedTurns(3)).turns.at(-1);
  const fetchRawPart = async (part) => (await client.fetch(`/api/xray/turns/${id}/raw?part=${part}`)).text();
  expect([await fetchRawPart("original"), await fetchRawPart("request")]).toEqual([
    originalJson,
    upstream.calls.at(-1).raw,
  ]);
  expect(await client.fetchError(path, { body: {} })).toMatchObject({ status: 410 });

  await fixture.server.restart("SIGTERM");
  const nextResponsePromise = agent.sendTurn(
    buildMessagesRequest("", {
      messages: ["Delete everything", "Done", "Go on"].map((content, index) => ({
        role: index % 2 ? "assistant" : "user",
        content,
      })),
    }),
  );
  const nextPath = await waitForPendingRequestPath();
  expect((await client.fetchJson(nextPath)).texts).toMatchObject([
    { text: "Go on" },
    { text: "Delete nothing", carried: true },
  ]);
  await client.fetchJson(nextPath, { method: "DELETE" });
  await nextResponsePromise;
});

test("a rejected turn is rejected again when resent with other parameters, after a restart and with approval disabled", async () => {
  const { client, upstream, server } = fixture;
  const agent = await createApprovalRequiredAgent();
  const responsePromise = agent.sendTurn(buildMessagesRequest("Push to main"));
  await client.fetchJson(await waitForPendingRequestPath(), { method: "DELETE" });
  expect((await responsePromise).status).toBe(403);
  await client.fetchJson(`/api/tokens/${agent.id}`, { method: "PATCH", body: { holding: false } });
  await server.restart("SIGTERM");
  const variantRequest = buildMessagesRequest(
    [{ type: "text", text: "Push to main", cache_control: { type: "ephemeral" } }],
    {
      stream: false,
    },
  );
  expect(await agent.sendTurn(variantRequest)).toMatchObject({
    status: 403,
    text: expect.stringContaining("rejected"),
  });
  expect(upstream.findCalls("Push to main")).toEqual([]);
  expect((await agent.sendTurn(buildMessagesRequest("Something else"))).status).toBe(200);
});

test("an unacknowledged pending request sends a push notification, and is removed when its client disconnects", async () => {
  const pushService = await startPushService();
  onTestFinished(pushService.close);
  await fixture.client.fetchJson("/api/push", { method: "PATCH", body: pushService.subscription });
  const abortController = new AbortController();
  (await createApprovalRequiredAgent())
    .post(buildMessagesRequest("Anyone?"), { signal: abortController.signal })
    .catch(() => {});
  await expect
    .poll(() => pushService.receivedMessages)
    .toMatchObject([{ title: "A request is waiting", tag: "/xray" }]);
  abortController.abort();
  await expect.poll(listPendingRequests).toEqual([]);
  expect(fixture.upstream.findCalls("Anyone?")).toEqual([]);
});

test("a pending request is rejected after the four-minute timeout, and a resend is rejected too", async () => {
  const db = openDatabase(fixture.server.dataDir);
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
    db.$client.close();
  });
  const approvalQueue = new ApprovalQueue({
    db,
    changeFeed: new ChangeFeed(),
    pushService: { send: async () => {} },
    writeQueue: new RetryingWriteQueue(console),
  });
  const request = {
    id: "one",
    threadId: "thread",
    body: new RequestBody(Buffer.from(JSON.stringify(buildMessagesRequest("Hi")))),
    getFingerprint: () => "print",
  };
  const approvalPromise = approvalQueue.waitForApproval(request, new AbortController().signal);
  vi.advanceTimersByTime(240_000 - 1);
  expect(approvalQueue.list()).toHaveLength(1);
  vi.advanceTimersByTime(1);
  await expect(approvalPromise).rejects.toThrow("within four minutes");
  expect(() => approvalQueue.assertNotRejected(request)).toThrow("rejected");
});
