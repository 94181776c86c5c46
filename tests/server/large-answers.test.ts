import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

test("a save appends only new output, which is visible to every reader and persists after a crash", async () => {
  const { client, server, upstream } = await createTestFixture();
  // A trigger records the number of characters written by every update of `messages.text`.
  server.runSql("create table written (length integer)");
  server.runSql(
    "create trigger count_text after update of text on messages begin insert into written values (length(new.text)); end",
  );
  // Deltas of five UTF-16 code units split the surrogate pair of every second emoji.
  const text = Array.from({ length: 100 }, (_, index) => `word${index} 🦭`).join("");
  const reasoning = "Thinking 🦭 it over";
  void upstream.enqueueResponse({ text, reasoning, charactersPerDelta: 5, deltasPerSecond: 150, pauseAt: "text" });
  const answer = await (await client.send("Append")).waitForText(text);
  await expect.poll(() => client.fetchMessage(answer)).toMatchObject({ text, generation: { hasReasoning: true } });

  const { conversationId } = answer.request;
  const exportedConversation = await client.fetchJson(`/api/conversations/${conversationId}/export?format=json`);
  expect(exportedConversation.messages[1]).toMatchObject({ text, generation: { reasoning } });
  const findResult = await client.fetchJson(`/api/conversations/${conversationId}/find`, { body: { query: "word99" } });
  expect(findResult.matches).toEqual([{ depth: 1, count: 1 }]);
  const forkPage = await client.fetchJson(`/api/messages/${answer.id}/fork`, {
    body: { conversationId: randomUUID() },
  });
  expect(forkPage.messages[1].text).toBe(text);

  await server.restart("SIGKILL");
  expect(await client.fetchMessage(answer)).toMatchObject({ text, generation: { status: "failed" } });
  expect(await client.fetchJson(`/api/generations/${answer.id}/reasoning`)).toEqual({ reasoning });
  expect(server.runSql("select sum(length) total from written")).toEqual([{ total: [...text].length }]);
  expect(server.runSql("select * from generation_chunks")).toEqual([]);
});

const mockSingleDelta = (text) =>
  fixture.upstream.enqueueResponse({ text, charactersPerDelta: text.length, ignoreOutputLimit: true });

test("a long delta is stored completely, and its last terms are searchable", async () => {
  const text = `${"é🦭 ".repeat(100_000)}narval à Québec`;
  void mockSingleDelta(text);
  const answer = await fixture.client.sendAndWait("Long delta");
  expect(answer.text === text).toBe(true);
  expect((await fixture.client.fetchMessage(answer)).text === text).toBe(true);
  const { hits } = await fixture.client.fetchJson("/api/search", { body: { query: "narval quebec" } });
  expect(hits.map(({ messageId }) => messageId)).toEqual([answer.id]);
});

test("an answer of more than 8 million characters is truncated with a note", async () => {
  void mockSingleDelta("endless ".repeat(1_100_000));
  const { lastEvent, text } = await fixture.client.sendAndWait("Endless");
  expect(lastEvent).toMatchObject({
    finishReason: "length",
    generation: { notes: [expect.stringContaining("8,000,000")] },
  });
  expect(text.length).toBeGreaterThan(8_000_000);
  expect(text.length).toBeLessThan(8_100_000);
});
