import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { findFilesContaining } from "../support/file-search";
import { createTestFixture } from "../support/test-fixture";

const SECRET = "zanzibarquokka";

test("a temporary conversation is in no list, search, export or backup, and closing it leaves only its cost", async () => {
  const { client, server, upstream } = await createTestFixture();
  await client.updateSettings({ autoTitles: true });
  const files = [await client.uploadFile("note.txt", `A file about ${SECRET}`)];
  await client.fetchJson("/api/files", { body: Buffer.from(`Never sent: ${SECRET}`), headers: { "x-temporary": "1" } });
  const answer = await client.sendAndWait(`Tell me of ${SECRET}`, { temporary: true, files });
  await client.sendFollowUp(answer, `More on ${SECRET}`);
  expect(findFilesContaining(SECRET, server.dataDir)).not.toEqual([]);

  expect((await client.fetchJson("/api/conversations")).conversations).toEqual([]);
  expect((await client.fetchJson("/api/search", { body: { query: SECRET } })).hits).toEqual([]);
  const archive = unzipSync(new Uint8Array(await (await client.fetch("/api/export")).arrayBuffer()));
  expect(
    Object.values(archive)
      .map((bytes) => strFromU8(bytes))
      .join(),
  ).not.toContain(SECRET);
  expect(await server.runCli(["backup"])).toMatchObject({ status: 0 });
  expect(findFilesContaining(SECRET, join(server.homeDirectory, "backups"))).toEqual([]);

  await client.fetchJson(`/api/conversations/${answer.request.conversationId}`, { method: "DELETE" });
  expect(findFilesContaining(SECRET, server.dataDir)).toEqual([]);
  expect(await client.fetchJson("/api/usage?range=all")).toMatchObject({
    requests: 2,
    costUsd: expect.closeTo(upstream.getBilledUsd(), 9),
  });
});

test("an idle temporary conversation is purged after a day", async () => {
  const { client, server } = await createTestFixture();
  const [expiredAnswer, recentAnswer] = [
    await client.sendAndWait("Old", { temporary: true }),
    await client.sendAndWait("Fresh", { temporary: true }),
  ];
  server.runSql(
    "update conversations set updated_at = updated_at - 25 * 3600000 where id = ?",
    expiredAnswer.request.conversationId,
  );
  await server.restart();
  await expect
    .poll(() => server.runSql("select id from conversations"))
    .toEqual([{ id: recentAnswer.request.conversationId }]);
});
