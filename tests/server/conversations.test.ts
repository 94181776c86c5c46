import { expect, test } from "vitest";
import { findFilesContaining } from "../support/file-search";
import { addConversation, seedConversation, withServices } from "../support/seed";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const getConversationPath = (answer) => `/api/conversations/${answer.request.conversationId}`;
const listConversationIds = async (query = "") =>
  (await fixture.client.fetchJson(`/api/conversations${query}`)).conversations.map(({ id }) => id);

test("rename, pin and archive update the list and publish change events", async () => {
  const { client } = fixture;
  const answer = await client.sendAndWait(
    "A first prompt that runs on for rather longer than any title should be allowed to",
  );
  const id = answer.request.conversationId;
  await client.sendAndWait("Newer");
  expect((await client.getConversation(answer)).conversation.title).toBe(
    "A first prompt that runs on for rather longer than any title…",
  );
  const changeStream = await client.openStream("/api/events");

  await client.fetchJson(getConversationPath(answer), { method: "PATCH", body: { title: "Renamed", pinned: true } });
  expect(await changeStream.waitUntil(({ lastEvent }) => lastEvent.conversation?.title === "Renamed")).toBe(true);
  expect((await listConversationIds())[0]).toBe(id);
  await client.fetchJson(getConversationPath(answer), { method: "PATCH", body: { archived: true } });
  expect([(await listConversationIds()).includes(id), await listConversationIds("?archived=true")]).toEqual([
    false,
    [id],
  ]);
  await client.sendFollowUp(answer, "Back in use");
  expect(await listConversationIds()).toContain(id);
  await changeStream.disconnect();
});

test("the list and a long conversation are paginated without gaps or duplicates", async () => {
  const { client, server } = fixture;
  const seededIds = withServices(server, (app) =>
    Array.from({ length: 120 }, (_, index) => addConversation(app, `Seeded ${index}`, ["Q", "A"]).conversationId),
  );
  const listedIds = [];
  for (
    let page = { nextCursor: "" };
    page.nextCursor !== null;
    listedIds.push(...page.conversations.map(({ id }) => id))
  ) {
    page = await client.fetchJson(`/api/conversations${page.nextCursor && `?cursor=${page.nextCursor}`}`);
  }
  expect(listedIds.filter((id) => seededIds.includes(id)).sort()).toEqual(seededIds.sort());

  const { conversationId, ids } = seedConversation(
    server,
    "Long",
    Array.from({ length: 100 }, (_, index) => `m${index}`),
  );
  const loadedMessages = [];
  while (loadedMessages[0]?.depth !== 0)
    loadedMessages.unshift(
      ...(
        await client.fetchJson(
          `/api/conversations/${conversationId}${loadedMessages[0] ? `?before=${loadedMessages[0].depth}` : ""}`,
        )
      ).messages,
    );
  expect(loadedMessages.map(({ id }) => id)).toEqual(ids);
});

test("deleting cancels the generation and can be undone", async () => {
  const { client, upstream } = fixture;
  const pendingCall = upstream.enqueueResponse({ text: "Half", pauseAt: "text" });
  const answer = await (await client.send("Delete me")).waitForText("Half");
  await client.fetchJson(getConversationPath(answer), { method: "DELETE" });
  expect((await (await pendingCall).closed).aborted).toBe(true);
  expect(await listConversationIds()).not.toContain(answer.request.conversationId);
  expect(await client.fetchError(getConversationPath(answer))).toMatchObject({ status: 404 });
  expect(await client.fetchError("/api/chat", { body: answer.request })).toMatchObject({ status: 410 });

  await client.fetchJson(`${getConversationPath(answer)}/restore`, { method: "POST" });
  expect(await client.fetchMessage(answer)).toMatchObject({ text: "Half", generation: { status: "cancelled" } });
});

test("purging a conversation of any depth keeps only its ledger entries and its tombstone", async () => {
  const { client, server, upstream } = await createTestFixture();
  const answer = await client.sendAndWait("Erase me");
  const deepConversation = seedConversation(server, "Deep", Array(2400).fill("words"));
  for (const id of [answer.request.conversationId, deepConversation.conversationId])
    await client.fetchJson(`/api/conversations/${id}`, { method: "DELETE" });
  server.runSql("update conversations set deleted_at = 1");
  await server.restart();

  const countRows = (table) => server.runSql(`select count(*) n from ${table}`)[0].n;
  await expect
    .poll(() => ["conversations", "messages", "generations", "message_search", "generation_usage"].map(countRows))
    .toEqual([0, 0, 0, 0, 1201]);
  expect(await client.fetchError("/api/chat", { body: answer.request })).toMatchObject({ status: 410 });
  expect(await client.fetchError(`${getConversationPath(answer)}/restore`, { method: "POST" })).toMatchObject({
    status: 410,
  });
  expect(upstream.calls).toHaveLength(1);
});

test("deleted terms are removed from the search index: immediately in a backup, and by the next sweep in the database", async () => {
  const { client, server } = await createTestFixture();
  // FTS5 prefix-compresses terms, so only the suffix of `secretTerm` is certain to be on disk.
  const [secretTerm, secretSuffix] = ["zzpangolinsecret", "angolinsecret"];
  const createFillerText = (row) => Array.from({ length: 100 }, (_, index) => `w${row}x${index}`).join(" ");
  seedConversation(
    server,
    "Kept",
    Array.from({ length: 600 }, (_, row) => createFillerText(row)),
  );
  const { ids } = seedConversation(server, "Partly kept", ["Kept", "Kept", secretTerm, secretTerm]);
  await client.fetchJson(`/api/messages/${ids[2]}`, { method: "DELETE" });

  const backupDirectory = await server.backUp();
  expect(findFilesContaining(secretSuffix, backupDirectory)).toEqual([]);
  await server.stop("SIGTERM");
  expect(findFilesContaining(secretSuffix, server.dataDir)).toEqual(["chat.db"]);
  await server.start();
  await expect
    .poll(() => server.runSql("select distinct segid from message_search_idx"), { timeout: 10_000 })
    .toHaveLength(1);
  expect((await client.fetchJson("/api/search", { body: { query: "w599x99" } })).hits).toHaveLength(1);
  await expect.poll(() => findFilesContaining(secretSuffix, server.dataDir), { timeout: 10_000 }).toEqual([]);
});
