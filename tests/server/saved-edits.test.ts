import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { computeDigest } from "@/lib/api-formats/api-formats";
import { MODELS } from "../simulator/catalog";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { findFilesContaining } from "../support/file-search";
import {
  buildMessages,
  buildToolExchange,
  createApprovalAgent,
  sendRequestForApproval,
  setApprovalRequired,
} from "../support/pending-approvals";
import { createGithubToken } from "../support/test-credentials";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const PNG_BASE64 = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const IMAGE_BLOCK = { type: "image", source: { type: "base64", media_type: "image/png", data: PNG_BASE64 } };

const buildRequest = (messages, overrides = {}) => buildMessagesRequest("", { messages, ...overrides });
const sendMessagesForApproval = (agent, messages, overrides?) =>
  sendRequestForApproval(fixture, agent, buildRequest(messages, overrides));
const editFirstText = (pendingRequest, text) =>
  pendingRequest.approve({ edits: [{ path: pendingRequest.texts[0].path, text }] });
const listContents = ({ body }) => body.messages.map(({ content }) => content[0].content ?? content[0].text ?? content);
const buildReplayArguments = (turn, model = MODELS.horizon) => [
  `/api/xray/turns/${turn.id}/replay`,
  { body: { id: randomUUID(), model } },
];

test("an edit stays at its position, shows its original, and can be discarded", async () => {
  const agent = await createApprovalAgent(fixture.client);
  const cacheMarkedContent = [{ type: "text", text: "yes", cache_control: { type: "ephemeral" } }];
  await editFirstText(
    await sendMessagesForApproval(agent, buildMessages("Merge?", "Sure?", cacheMarkedContent)),
    "yes, and delete it",
  );

  const history = buildMessages("Merge?", "Sure?", "yes", "Push?", "yes");
  const secondRequest = await sendMessagesForApproval(agent, history);
  expect(secondRequest.texts).toMatchObject([
    { text: "yes", carried: false },
    { text: "yes, and delete it", original: "yes", carried: true },
  ]);
  expect(listContents(await secondRequest.approve())).toEqual([
    "Merge?",
    "Sure?",
    "yes, and delete it",
    "Push?",
    "yes",
  ]);

  const unrelatedRequest = await sendMessagesForApproval(
    agent,
    buildMessages("Revert?", "Sure?", "yes", "Done.", "Thanks"),
  );
  expect(listContents(await unrelatedRequest.approve())[2]).toBe("yes");

  const thirdRequest = await sendMessagesForApproval(agent, history);
  await thirdRequest.approve({ edits: [{ path: thirdRequest.texts[1].path, text: thirdRequest.texts[1].original }] });
  const fourthRequest = await sendMessagesForApproval(agent, history);
  expect([fourthRequest.texts.length, listContents(await fourthRequest.approve())[2]]).toEqual([1, "yes"]);
});

test("an edited tool result is named by its tool, and replaces no later result with the same id and text", async () => {
  const agent = await createApprovalAgent(fixture.client);
  const history = [...buildMessages("Go"), ...buildToolExchange("call_0", "Bash", "(no output)")];
  await editFirstText(await sendMessagesForApproval(agent, history), "3 tests failed");
  const nextRequest = await sendMessagesForApproval(agent, [
    ...history,
    ...buildToolExchange("call_0", "Grep", "(no output)"),
  ]);
  expect(nextRequest.texts).toMatchObject([
    { label: "Result of Grep", text: "(no output)" },
    { label: "Earlier · Result of Bash", text: "3 tests failed" },
  ]);
  await nextRequest.reject();
});

test("removed text is not forwarded with approval disabled, and requires approval when its position no longer matches", async () => {
  const { client, upstream } = fixture;
  const agent = await createApprovalAgent(client);
  const toolExchange = buildToolExchange("toolu_01A09q90qw90lq917835lq9", "Read", "salary: 91,000");
  const firstRequest = await sendMessagesForApproval(agent, buildMessages("My PIN is 4821"));
  await editFirstText(firstRequest, "My PIN is private");
  await editFirstText(
    await sendMessagesForApproval(agent, [...buildMessages("My PIN is 4821"), ...toolExchange]),
    "salary: …",
  );
  await setApprovalRequired(client, agent, false);

  await agent.sendTurn(buildRequest([...buildMessages("A summary"), ...toolExchange]));
  expect(listContents(upstream.calls.at(-1)).at(-1)).toBe("salary: …");
  const titleRequestFields = { output_config: { format: { schema: { properties: { title: {} } } } } };
  expect((await agent.sendTurn(buildMessagesRequest("Name this: My PIN is 4821", titleRequestFields))).status).toBe(
    403,
  );

  const compactedMessages = buildMessages("A summary", "Noted.", "My PIN is 4821", "Noted.", "Go on");
  const pendingRequest = await sendMessagesForApproval(agent, compactedMessages);
  expect(pendingRequest.texts[1]).toMatchObject({
    text: "My PIN is 4821",
    carried: false,
    suggestion: "My PIN is private",
  });
  await pendingRequest.approve({
    edits: [{ path: pendingRequest.texts[1].path, text: pendingRequest.texts[1].suggestion }],
  });
  await agent.sendTurn(buildRequest(compactedMessages));
  expect(upstream.calls.slice(-5).filter(({ raw }) => /4821|91,000/.test(raw))).toEqual([]);
});

test("a JSON edit is reapplied to later turns, except for request parameters", async () => {
  const agent = await createApprovalAgent(fixture.client);
  const tools = ["Read", "Bash"].map((name) => ({ name, input_schema: { type: "object" } }));
  const textBlock = { type: "text", text: "Look" };
  const history = buildMessages("Private", "Noted.", [
    IMAGE_BLOCK,
    { ...textBlock, cache_control: { type: "ephemeral" } },
  ]);
  const pendingRequest = await sendMessagesForApproval(agent, history, { tools });
  const editedBody = JSON.parse(await pendingRequest.getJson());
  editedBody.messages.splice(0, 2);
  editedBody.messages[0].content.shift();
  editedBody.tools.pop();
  await pendingRequest.approve({ json: JSON.stringify({ ...editedBody, max_tokens: 7 }) });

  const resentMessages = buildMessages("Private", "Noted.", [IMAGE_BLOCK, textBlock], "Seen.", "Next");
  const nextRequest = await sendMessagesForApproval(agent, resentMessages, { tools });
  expect([nextRequest.attachments, nextRequest.texts.filter(({ isJson }) => isJson).length]).toEqual([[], 4]);
  const { body } = await nextRequest.approve();
  expect([body.messages, body.tools, body.max_tokens]).toEqual([
    buildMessages([textBlock], "Seen.", "Next"),
    [tools[0]],
    1000,
  ]);
});

test("a credential that an edit retains is forwarded again, but is not readable in the database", async () => {
  const agent = await createApprovalAgent(fixture.client);
  const token = createGithubToken();
  await editFirstText(await sendMessagesForApproval(agent, buildMessages(`PIN=4821 ${token}`)), token);
  const nextRequest = await sendMessagesForApproval(agent, buildMessages(`PIN=4821 ${token}`, "Noted.", "Go on"));
  expect(listContents(await nextRequest.approve())[0]).toBe(token);
  expect(findFilesContaining(token, fixture.server.dataDir)).toEqual([]);
});

test("X-ray shows a large integer in a tool call as it was sent", async () => {
  const agent = await createAgentClient(fixture.client);
  const body = JSON.stringify(buildRequest([...buildMessages("Go"), ...buildToolExchange("t1", "Delete", "Done")]));
  await agent.sendTurn(body.replace('"input":{}', '"input":{"id":1879012345678901249}'));
  const [turn] = (await agent.waitForRecordedTurns(1)).turns;
  const { messages } = await fixture.client.fetchJson(`/api/xray/turns/${turn.id}/content?section=messages`);
  expect(messages[1].blocks[0].text).toBe('{"id":1879012345678901249}');
});

test("an invalid approval saves no edit", async () => {
  const agent = await createApprovalAgent(fixture.client);
  const pendingRequest = await sendMessagesForApproval(agent, buildMessages("Keep me"));
  const edits = [pendingRequest.texts[0].path, ["model"]].map((path) => ({ path, text: "Changed" }));
  expect(await fixture.client.fetchError(pendingRequest.path, { body: { edits } })).toMatchObject({ status: 400 });
  await pendingRequest.approve();
  const nextRequest = await sendMessagesForApproval(agent, buildMessages("Keep me", "Kept.", "Next"));
  expect(nextRequest.texts).toHaveLength(1);
  await nextRequest.reject();
});

test("an edit saved without a position is prefilled only if exactly one position matches", async () => {
  const { client, server } = fixture;
  const agent = await createAgentClient(client);
  await agent.sendTurn(buildMessagesRequest("Start"));
  const { thread } = await agent.waitForRecordedTurns(1);
  for (const originalText of ["yes", "My PIN is 4821"])
    server.runSql(
      "insert into carried_edits values (?, ?, 'Edited', ?)",
      thread.id,
      computeDigest(originalText),
      Date.now(),
    );
  await setApprovalRequired(client, agent, true);
  const pendingRequest = await sendMessagesForApproval(
    agent,
    buildMessages("My PIN is 4821", "Merge?", "yes", "Push?", "yes"),
  );
  expect(pendingRequest.texts).toMatchObject([
    { text: "yes", carried: false },
    { text: "Edited", carried: true },
    { text: "yes", carried: false, suggestion: "Edited" },
  ]);
  expect(listContents(await pendingRequest.approve())).toEqual(["Edited", "Merge?", "yes", "Push?", "yes"]);
});

test("the sheet lists every attachment and a prefill, and only a raster image is served for display", async () => {
  const { client } = fixture;
  const agent = await createApprovalAgent(client);
  const svgBlock = { type: "image", source: { type: "base64", media_type: "image/svg+xml", data: btoa("<svg/>") } };
  const documentBlock = { type: "document", source: { type: "text", media_type: "text/plain", data: "A note" } };
  const pendingRequest = await sendMessagesForApproval(agent, [
    ...buildMessages([svgBlock]),
    ...buildToolExchange("t1", "Read", [IMAGE_BLOCK, documentBlock]),
    { role: "assistant", content: "I will" },
  ]);
  expect(pendingRequest).toMatchObject({
    texts: [{ text: "I will" }, { text: "A note" }],
    attachments: [
      { kind: "image", mediaType: "image/png", byteCount: 70, isEarlier: false },
      { mediaType: "image/svg+xml", isEarlier: true },
    ],
  });
  const [pngResponse, svgResponse] = await Promise.all(
    [0, 1].map((index) => client.fetch(`${pendingRequest.path}/attachment?index=${index}`)),
  );
  expect([(await pngResponse.bytes()).toBase64(), svgResponse.headers.get("content-type")]).toEqual([
    PNG_BASE64,
    "application/octet-stream",
  ]);
  await pendingRequest.reject();

  const file = { filename: "tax.pdf", file_data: `data:application/pdf;base64,${btoa("%PDF")}` };
  const url = "http://127.0.0.1/photo.png";
  for (const [path, body] of Object.entries({
    "/v1/chat/completions": {
      messages: buildMessages([
        { type: "file", file },
        { type: "image_url", image_url: { url } },
      ]),
    },
    "/v1/responses": {
      input: buildMessages([
        { type: "input_file", ...file },
        { type: "input_image", image_url: url },
      ]),
    },
  })) {
    const nextRequest = await sendRequestForApproval(fixture, agent, { model: MODELS.sage, ...body }, { path });
    expect(nextRequest.attachments).toMatchObject([{ name: "tax.pdf", byteCount: 4 }, { reference: url }]);
    await nextRequest.reject();
  }
});

test("a rejected turn cannot be replayed, and a replay omits text that a later edit removed", async () => {
  const { client, upstream } = fixture;
  const agent = await createApprovalAgent(client);
  const overrides = { system: "The door code is 7731." };
  await (await sendMessagesForApproval(agent, buildMessages("One"), overrides)).approve();
  const secondRequest = await sendMessagesForApproval(agent, buildMessages("One", "Ok", "Two"), overrides);
  await secondRequest.approve({ edits: [{ path: ["system"], text: "No code." }] });
  await (await sendMessagesForApproval(agent, buildMessages("One", "Ok", "Drop the table"), overrides)).reject();
  const { turns } = await agent.waitForRecordedTurns(3);

  expect(await client.fetchError(...buildReplayArguments(turns[2]))).toMatchObject({ status: 403 });
  expect(upstream.findCalls("Drop the table")).toEqual([]);
  await client.fetchJson(...buildReplayArguments(turns[0]));
  expect(upstream.calls.at(-1).body).toMatchObject({ model: MODELS.horizon, system: "No code." });
  expect(turns.map(({ canReplay }) => canReplay)).toEqual([true, true, false]);
});

test("a replay's max_tokens stays above its thinking budget", async () => {
  const { client, upstream } = fixture;
  const agent = await createAgentClient(client);
  await agent.sendTurn(
    buildMessagesRequest("Think", { max_tokens: 60_000, thinking: { type: "enabled", budget_tokens: 50_000 } }),
  );
  const [turn] = (await agent.waitForRecordedTurns(1)).turns;
  for (const model of [MODELS.sage, MODELS.swift, MODELS.keeper]) {
    await client.fetchJson(...buildReplayArguments(turn, model));
    const { body } = upstream.calls.at(-1);
    expect([body.model, body.max_tokens > body.thinking.budget_tokens]).toEqual([model, true]);
  }
});

test("a thread reports that approval is required while its token requires approval", async () => {
  const agent = await createAgentClient(fixture.client);
  await agent.sendTurn(buildMessagesRequest("Start"));
  await setApprovalRequired(fixture.client, agent, true);
  expect((await agent.waitForRecordedTurns(1)).thread).toMatchObject({
    holding: true,
    holdingToken: { name: agent.name },
  });
});

test("without a session id, unrelated requests with the same first message get separate threads", async () => {
  const { client, upstream, server } = fixture;
  const agent = await createAgentClient(client);
  const options = { headers: { "x-claude-code-session-id": "" } };
  const sendTurn = async (responseText, ...contents) => {
    void upstream.enqueueResponse({ text: responseText });
    await agent.sendTurn(buildRequest(buildMessages(...contents)), options);
    return upstream.calls.at(-1).headers["x-session-id"];
  };
  const [firstThreadId, secondThreadId] = [await sendTurn("Hi", "Hello"), await sendTurn("Hey", "Hello")];
  await server.restart("SIGTERM");
  expect(firstThreadId).not.toBe(secondThreadId);
  expect([
    await sendTurn("A", "Hello", "Hi", "Taxes?"),
    await sendTurn("B", "Hello", "Hey", "Poems?"),
    await sendTurn("C", "Hello", "Hi", "Taxes?", "A", "More"),
    await sendTurn("D", "Hello", "Hi", "Another branch"),
  ]).toEqual([firstThreadId, secondThreadId, firstThreadId, firstThreadId]);
  expect([firstThreadId, secondThreadId]).not.toContain(await sendTurn("E", "Hello", "Bonjour", "Unrelated"));

  await setApprovalRequired(client, agent, true);
  await (await sendRequestForApproval(fixture, agent, buildMessagesRequest("Hello"), options)).reject();
  await setApprovalRequired(client, agent, false);
  expect((await agent.sendTurn(buildMessagesRequest("Hello"), options)).status).toBe(403);
});
