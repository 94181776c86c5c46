import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createCitationDelta, createImageDelta } from "../simulator/completion";
import { seedConversation } from "../support/seed";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const getMessageTexts = ({ messages }) => messages.map(({ text }) => text);
// Returns the message contents of the last upstream request, excluding the system prompt.
const getRequestTexts = () =>
  fixture.upstream.calls
    .at(-1)
    .body.messages.slice(1)
    .map(({ content }) => content);
const activateBranch = (id) => fixture.client.fetchJson(`/api/messages/${id}/show`, { method: "POST" });
const deleteMessage = (id) => fixture.client.fetchJson(`/api/messages/${id}`, { method: "DELETE" });

test("sibling answers stay distinct, and the next request contains only the parent answer", async () => {
  const { client, upstream } = fixture;
  for (const text of ["From A", "From B", "From A again"]) void upstream.enqueueResponse({ text });
  const firstAnswer = await client.sendAndWait("Question");
  const secondAnswer = await client.regenerate(firstAnswer, MODELS.sage);
  const thirdAnswer = await client.regenerate(firstAnswer);
  expect((await client.fetchMessage(thirdAnswer)).siblingIds).toEqual([
    firstAnswer.id,
    secondAnswer.id,
    thirdAnswer.id,
  ]);
  await client.sendFollowUp(secondAnswer, "Go on");
  expect(getRequestTexts()).toEqual(["Question", "From B", "Go on"]);

  expect(getMessageTexts(await activateBranch(firstAnswer.id))).toEqual(["Question", "From A"]);
  expect(getMessageTexts(await activateBranch(secondAnswer.id))).toEqual([
    "Question",
    "From B",
    "Go on",
    "You said: Go on",
  ]);
});

test("activating a branch restores its most recently selected leaf", async () => {
  const { client } = fixture;
  const root = await client.sendAndWait("Root");
  const olderAnswer = await client.sendFollowUp(root, "Older");
  await client.sendFollowUp(root, "Newer");
  await activateBranch(olderAnswer.id);
  await client.regenerate(root);
  expect(getMessageTexts(await activateBranch(root.id))).toContain("Older");
});

test("Continue adds a branch that starts with the truncated text, and is billed once", async () => {
  const { client, upstream } = fixture;
  void upstream.enqueueResponse({ text: "One, two,", finishReason: "length" });
  const truncatedAnswer = await client.sendAndWait("Count");
  void upstream.enqueueResponse({ text: " three." });
  const body = { messageId: truncatedAnswer.id, answerId: randomUUID() };
  for (let attempt = 0; attempt < 2; attempt++)
    expect((await (await client.openStream("/api/chat/continue", { body })).waitForEnd()).text).toBe(
      "One, two, three.",
    );
  expect(getRequestTexts()).toEqual(["Count", "One, two,", expect.stringContaining("Continue")]);
  expect(getMessageTexts(await client.getConversation(truncatedAnswer))).toEqual(["Count", "One, two, three."]);
  expect(getMessageTexts(await activateBranch(truncatedAnswer.id))).toEqual(["Count", "One, two,"]);
});

test("a fork copies the path with its attribution, is not billed, and is unaffected by deleting its source", async () => {
  const { client } = fixture;
  const firstAnswer = await client.sendAndWait("Kept pangolin", { model: MODELS.sage });
  await client.sendFollowUp(firstAnswer, "Left behind");
  const body = { conversationId: randomUUID() };
  await client.fetchJson(`/api/messages/${firstAnswer.id}/fork`, { body });
  await deleteMessage(firstAnswer.request.messageId);
  const forkPage = await client.fetchJson(`/api/messages/${firstAnswer.id}/fork`, { body });
  expect(forkPage.conversation).toMatchObject({ title: "Kept pangolin (fork)", spend: { usd: 0, unknownCount: 0 } });
  expect(forkPage.messages).toMatchObject([
    { text: "Kept pangolin" },
    { generation: { modelId: MODELS.sage, cost: firstAnswer.lastEvent.generation.cost } },
  ]);
  expect((await client.fetchJson("/api/search", { body: { query: "said pangolin" } })).hits).toMatchObject([
    { messageId: forkPage.messages[1].id },
  ]);
});

test("prompts from two devices are stored as siblings, and deleting a prompt cancels its generation", async () => {
  const { client, upstream } = fixture;
  const root = await client.sendAndWait("Shared");
  const phoneAnswer = await client.sendFollowUp(root, "From the phone");
  const pendingCall = upstream.enqueueResponse({ text: "Half", pauseAt: "text" });
  const laptopAnswer = await (
    await client.send("From the laptop", { conversationId: root.request.conversationId, parentId: root.id })
  ).waitForText("Half");
  expect((await client.getConversation(root)).messages[2].siblingIds).toEqual([
    phoneAnswer.request.messageId,
    laptopAnswer.request.messageId,
  ]);

  await deleteMessage(laptopAnswer.request.messageId);
  await deleteMessage(laptopAnswer.request.messageId);
  expect((await (await pendingCall).closed).aborted).toBe(true);
  await laptopAnswer.waitForEnd();
  expect(getMessageTexts(await client.getConversation(root)).slice(2)).toEqual([
    "From the phone",
    "You said: From the phone",
  ]);
  expect(await client.fetchError("/api/chat", { body: laptopAnswer.request })).toMatchObject({ status: 410 });

  await deleteMessage(root.request.messageId);
  expect(await client.getConversation(root)).toMatchObject({ messages: [], conversation: { running: false } });
  expect(fixture.server.output).not.toContain('"error"');
});

test("the outline and Find cover the whole active path, and a deep branch can be deleted", async () => {
  const { client, server } = fixture;
  const { conversationId, ids } = seedConversation(
    server,
    "Long",
    Array.from({ length: 1500 }, (_, depth) => (depth === 7 ? "Été, puis l'ÉTÉ" : `m${depth}`)),
  );
  const { prompts } = await client.fetchJson(`/api/conversations/${conversationId}/outline`);
  expect([prompts.length, prompts[3]]).toEqual([750, { depth: 6, text: "m6" }]);
  expect(
    (await client.fetchJson(`/api/conversations/${conversationId}/find`, { body: { query: "ete" } })).matches,
  ).toEqual([{ depth: 7, count: 2 }]);
  await deleteMessage(ids[2]);
  expect(getMessageTexts(await client.fetchJson(`/api/conversations/${conversationId}`))).toEqual(["m0", "m1"]);
});

test("Continue preserves the citations of the truncated answer, and an undecodable image adds a note", async () => {
  const { client, upstream } = fixture;
  void upstream.enqueueResponse({
    text: "Larches [1]",
    finishReason: "length",
    lastDelta: {
      ...createCitationDelta(["https://example.org/larch", "Larch"]),
      ...createImageDelta(Buffer.from("no picture")),
    },
  });
  const partialAnswer = await client.sendAndWait("Cite");
  expect(partialAnswer.lastEvent.generation.notes).toEqual([expect.stringContaining("could not be read")]);
  const continuedAnswer = await (
    await client.openStream("/api/chat/continue", {
      body: { messageId: partialAnswer.id, answerId: crypto.randomUUID() },
    })
  ).waitForEnd();
  expect(continuedAnswer.lastEvent.generation.citations).toEqual([
    { url: "https://example.org/larch", title: "Larch" },
  ]);
});

test("concurrent duplicate fork requests return the same conversation", async () => {
  const { client, server } = await createTestFixture();
  const { leafId } = seedConversation(server, "Long", Array(2000).fill("Words"));
  const body = { conversationId: randomUUID() };
  const pages = await Promise.all([1, 2].map(() => client.fetchJson(`/api/messages/${leafId}/fork`, { body })));
  expect(pages.map(({ conversation }) => conversation.messageCount)).toEqual([2000, 2000]);
});

test("a conversation with more messages than the SQLite variable limit can be forked", async () => {
  const { client, server } = await createTestFixture();
  const { conversationId, leafId } = seedConversation(server, "Longest", ["First"]);
  server.runSql(
    `with recursive counted(depth) as (select 1 union all select depth + 1 from counted where depth < 33000)
     insert into messages (id, conversation_id, parent_id, depth, role, tokens, tokens_above, created_at, chosen_at, text)
     select printf(@idFormat, depth), @conversationId, iif(depth = 1, @leafId, printf(@idFormat, depth - 1)), depth, 'user', 1, depth, 1, 1, 'On'
     from counted`,
    { conversationId, leafId, idFormat: "00000000-0000-4000-8000-%012d" },
  );
  const body = { conversationId: randomUUID() };
  const fork = await client.fetchJson("/api/messages/00000000-0000-4000-8000-000000033000/fork", { body });
  expect(fork.conversation.messageCount).toBe(33_001);
});
