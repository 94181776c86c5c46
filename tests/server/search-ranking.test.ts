import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { findInActivePath } from "@/lib/chat/active-path";
import { openDatabase } from "@/lib/db/database";
import { createServices, seedConversation, withServices } from "../support/seed";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const DAY_MS = 86_400_000;

const searchMessages = async (query, limit) =>
  (await fixture.client.fetchJson("/api/search", { body: { query, limit } })).hits;
const getMarkedTexts = ({ snippet }) => snippet.flatMap(({ text, match }) => (match ? text : []));

/** Inserts `count` prompts that are `ageDays` old, as an import does. */
function importMessages(count, text, ageDays) {
  withServices(fixture.server, ({ conversations, messageTree, searchIndex }) => {
    const conversationId = randomUUID();
    conversations.create(conversationId, "Imported");
    for (let index = 0; index < count; index++) {
      const createdAt = Date.now() - ageDays * DAY_MS;
      searchIndex.indexMessage(
        messageTree.add({ id: randomUUID(), conversationId, parent: null, role: "user", text, createdAt }),
      );
    }
  });
}

test.for([
  ["heron", 2100, 0],
  ["egret", 2100, 300],
  ["ibis", 2100, 4000],
  ["stork", 100, 0],
])(
  "today's %s is on the first page after %i older matches and %i other messages",
  async ([word, matchCount, otherCount]) => {
    const { ids } = seedConversation(fixture.server, "Today", [`A longer message that mentions the ${word} only once`]);
    importMessages(otherCount, "unrelated", 0);
    importMessages(matchCount, word, 400);
    const messageIds = (await searchMessages(word)).map(({ messageId }) => messageId);
    expect(messageIds).toContain(ids[0]);
    const longerPage = (await searchMessages(word, 60)).map(({ messageId }) => messageId);
    expect(longerPage.slice(0, 30)).toEqual(messageIds);
  },
);

test("a snippet does not highlight the suffix of a truncated word", async () => {
  seedConversation(fixture.server, "Cut", [`${"x".repeat(60)}complete,${"y".repeat(31)},chaud, cet été`]);
  expect(getMarkedTexts((await searchMessages("chaud ete"))[0])).toEqual(["chaud", "été"]);
});

test("an answer's snippet has complete formulas as parts, and no tags; prices and code stay text", async () => {
  const formula = String.raw`\frac{b^2}{4} + \sqrt{a_1 + a_2 + a_3 + a_4 + a_5}`;
  seedConversation(fixture.server, "Math", [
    "Why?",
    `So $${formula}$ is the discriminant of CH<sub>4</sub>: $5 or $6, \`$a$\`, \\(y\\)`,
  ]);
  expect((await searchMessages("discriminant"))[0].snippet).toEqual([
    { text: "…", match: false },
    { text: formula, match: false, formula: true },
    { text: " is the ", match: false },
    { text: "discriminant", match: true },
    { text: " of CH4: $5 or $6, $a$, ", match: false },
    { text: "y", match: false, formula: true },
  ]);
});

test("search and Find match a word at any offset of a long message, and Find counts it once", async () => {
  const texts = [31_990, 31_997, 32_000, 600_000, 700_000].map(
    (offset) => `${"é ".repeat(offset).slice(0, offset - 1)} pangolin.`,
  );
  const { conversationId } = seedConversation(fixture.server, "Long", texts);
  expect((await searchMessages("pangolin")).map(getMarkedTexts)).toEqual(texts.map(() => ["pangolin"]));
  const { matches } = await fixture.client.fetchJson(`/api/conversations/${conversationId}/find`, {
    body: { query: "pangolin" },
  });
  expect(matches).toEqual(texts.map((_, depth) => ({ depth, count: 1 })));
});

test("search and Find yield to the event loop within a long message, with no query left open", async () => {
  const { conversationId } = seedConversation(fixture.server, "Huge", [`${"été ".repeat(1_000_000)}okapi`]);
  const database = openDatabase(fixture.server.dataDir);
  onTestFinished(() => database.$client.close());
  const app = createServices(fixture.server, database);
  for (const startScan of [
    (signal) => app.searchIndex.searchWithSnippets("okapi", 30, signal),
    (signal) => findInActivePath(app, conversationId, "okapi", signal),
  ]) {
    const abortController = new AbortController();
    setImmediate(() => {
      app.conversations.commit(conversationId, { pinned: true });
      abortController.abort();
    });
    await expect(startScan(abortController.signal)).rejects.toMatchObject({ name: "AbortError" });
  }
});
