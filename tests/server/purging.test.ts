import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lockDataDir } from "@/lib/db/database";
import { findFilesContaining } from "../support/file-search";
import { createTestFixture } from "../support/test-fixture";

const listUploads = ({ dataDir }) =>
  readdirSync(join(dataDir, "uploads"))
    .map((name) => readFileSync(join(dataDir, "uploads", name), "utf8"))
    .sort();
const countConversations = (server) => server.runSql("select 1 from conversations").length;

/**
 * Expires every undo window and restarts `server`, which purges the deleted conversations before it reports readiness.
 */
async function runSweep(server) {
  server.runSql("update conversations set deleted_at = 1 where deleted_at is not null");
  await server.restart("SIGTERM");
}

test("the sweep skips the conversation that an import is writing, regardless of its reservation time", async () => {
  const { server, client } = await createTestFixture();
  const { request } = await client.sendAndWait("Being imported", {
    files: [await client.uploadFile("a.txt", "Imported file")],
  });
  const exportPath = join(server.homeDirectory, "conversation.json");
  writeFileSync(
    exportPath,
    await (await client.fetch(`/api/conversations/${request.conversationId}/export?format=json`)).text(),
  );
  // Simulates an import that is suspended between two transactions.
  const importLock = lockDataDir(server.dataDir, "import");
  server.runSql("update conversations set deleted_at = 1, leaf_id = null");
  server.runSql("delete from message_files");
  await runSweep(server);
  expect([countConversations(server), listUploads(server)]).toEqual([1, ["Imported file"]]);
  importLock.release();

  // Simulates a crashed import whose partial conversation the sweep has started to purge.
  await server.stop();
  server.runSql("insert into dead_ids values (?)", request.conversationId);
  server.runSql("delete from messages where depth = 1");
  expect(await server.runCli(["import", exportPath])).toMatchObject({
    status: 0,
    output: expect.not.stringContaining("problem"),
  });
  await runSweep(server);
  expect((await client.getConversation({ request })).messages).toHaveLength(2);
});

test("a fork that a crash interrupted can be retried, before or after the sweep, and a deleted one cannot", async () => {
  const { server, client } = await createTestFixture();
  const answer = await client.sendAndWait("Source");
  const conversationId = randomUUID();
  const requestFork = () => client.fetch(`/api/messages/${answer.id}/fork`, { body: { conversationId } });
  await requestFork();
  for (const isSwept of [false, true]) {
    server.runSql("update conversations set deleted_at = ?, leaf_id = null where id = ?", Date.now(), conversationId);
    server.runSql("delete from messages where conversation_id = ? and depth = 1", conversationId);
    if (isSwept) await runSweep(server);
    await expect.poll(() => countConversations(server)).toBe(isSwept ? 1 : 2);
    expect((await requestFork()).ok).toBe(true);
    expect(server.runSql("select depth from messages where conversation_id = ?", conversationId)).toEqual([
      { depth: 0 },
      { depth: 1 },
    ]);
  }
  await client.fetchJson(`/api/conversations/${conversationId}`, { method: "DELETE" });
  await runSweep(server);
  expect((await requestFork()).status).toBe(409);
});

test("a late send cannot recreate a conversation that was emptied and then deleted", async () => {
  const { server, client } = await createTestFixture();
  const { request } = await client.sendAndWait("Only prompt");
  await client.fetchJson(`/api/messages/${request.messageId}`, { method: "DELETE" });
  await client.fetchJson(`/api/conversations/${request.conversationId}`, { method: "DELETE" });
  await runSweep(server);
  await expect.poll(() => countConversations(server)).toBe(0);
  const body = { ...request, messageId: randomUUID(), answerId: randomUUID() };
  expect((await client.fetch("/api/chat", { body })).status).toBe(410);
  expect(countConversations(server)).toBe(0);
});

test("a file uploaded several times is purged with its conversation, unless another draft references it", async () => {
  const { server, client } = await createTestFixture();
  const uploadFile = async (text, holdId, headers = {}) => ({
    ...(await client.fetchJson("/api/files", {
      body: text,
      headers: { "x-file-name": "a.txt", ...(holdId && { "x-hold-id": holdId }), ...headers },
    })),
    holdId,
  });
  const deleteConversation = ({ request }) =>
    client.fetchJson(`/api/conversations/${request.conversationId}`, { method: "DELETE" });

  await uploadFile("In a temporary conversation");
  await deleteConversation(
    await client.sendAndWait("", { temporary: true, files: [await uploadFile("In a temporary conversation")] }),
  );
  expect(listUploads(server)).toEqual([]);

  await uploadFile("Uploaded twice");
  const removedUpload = await uploadFile("Removed and attached again", randomUUID());
  await client.fetchJson(`/api/files/holds/${removedUpload.holdId}`, { method: "DELETE" });
  await uploadFile("In another draft", randomUUID());
  const files = [
    await uploadFile("Uploaded twice"),
    await uploadFile("Removed and attached again", randomUUID()),
    await uploadFile("In another draft", randomUUID()),
  ];
  const answer = await client.sendAndWait("Read", { files });
  // An edit sends the same files again, and must not release the other draft's lease.
  await client.sendAndWait("Edited", {
    conversationId: answer.request.conversationId,
    files: files.map(({ id, name }) => ({ id, name })),
  });
  await deleteConversation(answer);

  const projectPath = `/api/projects/${randomUUID()}`;
  await client.fetchJson("/api/projects", { body: { id: projectPath.split("/").at(-1), name: "Project" } });
  for (let count = 0; count < 2; count++)
    await client.fetchJson(projectPath, {
      method: "PATCH",
      body: { addFiles: [await uploadFile("In a project", randomUUID())] },
    });
  await client.fetchJson(projectPath, { method: "DELETE" });
  writeFileSync(join(server.dataDir, "uploads/interrupted.part"), "Left by a crash");

  await runSweep(server);
  await expect.poll(() => listUploads(server)).toEqual(["In another draft"]);
  expect(listUploads({ dataDir: await server.backUp() })).toEqual(["In another draft"]);
});

test("deleting a first prompt replaces a title derived from it, and keeps a manual title", async () => {
  const { server, client } = await createTestFixture();
  const deletePrompt = ({ request }) => client.fetchJson(`/api/messages/${request.messageId}`, { method: "DELETE" });
  const getTitle = ({ request }) =>
    server.runSql("select title from conversations where id = ?", request.conversationId)[0].title;

  const firstAnswer = await client.sendAndWait("My axolotl password");
  const { conversationId } = firstAnswer.request;
  const editedAnswer = await client.sendAndWait("Harmless question", { conversationId });
  await deletePrompt(firstAnswer);
  expect(getTitle(firstAnswer)).toBe("Harmless question");
  expect(findFilesContaining("axolotl", await server.backUp())).toEqual([]);
  await deletePrompt(editedAnswer);
  expect(getTitle(firstAnswer)).toBe("New conversation");
  await client.sendAndWait("Fresh start", { conversationId });
  expect(getTitle(firstAnswer)).toBe("Fresh start");

  await client.updateSettings({ autoTitles: true });
  const [generatedTitleAnswer, manualTitleAnswer] = [
    await client.sendAndWait("One two three four five six seven"),
    await client.sendAndWait("Eight nine ten eleven twelve thirteen fourteen"),
  ];
  for (const answer of [generatedTitleAnswer, manualTitleAnswer])
    await expect.poll(() => getTitle(answer)).not.toBe(answer.request.text);
  await client.fetchJson(`/api/conversations/${manualTitleAnswer.request.conversationId}`, {
    method: "PATCH",
    body: { title: "Mine" },
  });
  for (const answer of [generatedTitleAnswer, manualTitleAnswer]) await deletePrompt(answer);
  expect([generatedTitleAnswer, manualTitleAnswer].map(getTitle)).toEqual(["New conversation", "Mine"]);
});
