import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createSeededRandom } from "../support/random";
import { seedConversation, withServices } from "../support/seed";
import { measureDeltaGaps } from "./delta-gaps";
import { formatMs, computePercentile, measureDuration } from "./statistics";

const SYLLABLES = "ta re mo li sa né ku po vi da ber ton cha gri mel fou".split(" ");
const VOCABULARY = Array.from({ length: 50_000 }, (_, rank) =>
  [...(rank + 16).toString(16)]
    .reverse()
    .map((digit) => SYLLABLES[parseInt(digit, 16)])
    .join(""),
);

const THREE_YEARS_MS = 3 * 365 * 86_400_000;

/**
 * Inserts `count` messages whose word frequencies follow Zipf's law, as in real prose: the most frequent word occurs in
 * almost every message.
 */
function addMessages(server, count, isImported, state = { seed: count }) {
  const nextRandom = () => (state.seed = (Math.imul(state.seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const generateText = (wordCount) =>
    Array.from({ length: wordCount }, () => VOCABULARY[Math.floor(VOCABULARY.length ** nextRandom()) - 1]).join(" ");
  for (let addedCount = 0; addedCount < count; addedCount += 10_000) {
    withServices(server, ({ conversations, messageTree, searchIndex }) => {
      for (let index = 0; index < 200; index++) {
        const [conversationId, title] = [randomUUID(), generateText(5)];
        conversations.create(conversationId, title);
        searchIndex.indexTitle(conversationId, title);
        // An export lists conversations in arbitrary time order, and all of them predate the latest message sent in the
        // app.
        const startedAt = isImported ? Date.now() - Math.round(nextRandom() * THREE_YEARS_MS) : undefined;
        let parent = null;
        for (let depth = 0; depth < 50; depth++) {
          parent = messageTree.add({
            id: randomUUID(),
            conversationId,
            parent,
            createdAt: startedAt && startedAt + depth,
            role: depth % 2 ? "assistant" : "user",
            text: generateText(depth % 2 ? 130 : 15),
          });
          searchIndex.indexMessage(parent);
        }
        conversations.commit(conversationId, { leafId: parent.id });
      }
    });
  }
}

/**
 * Measures the compaction that removes deleted text from the search index, while an answer streams. A restart triggers
 * the compaction early.
 */
async function measureIndexCompaction({ server, client, upstream }) {
  const [{ id }] = server.runSql("select id from messages where depth = 48 limit 1");
  await client.fetchJson(`/api/messages/${id}`, { method: "DELETE" });
  await server.restart("SIGTERM");
  const hasDeletedRows = () => server.runSql("select 1 from message_search_data where id >= 1 << 53").length > 0;
  let durationMs;
  const deltaGaps = await measureDeltaGaps({ client, upstream }, async () => {
    durationMs = await measureDuration(async () => {
      while (hasDeletedRows()) await sleep(500);
    });
  });
  return `${formatMs(durationMs)}; ${deltaGaps}`;
}

/** Measures search, find and recall over 30 messages of 2M characters, each of which ends with the query term. */
async function measureLongMessages({ server, client, upstream }) {
  const text = `${"Un été à lire des pages, and some plain words. ".repeat(42_500)}aardvark`;
  const { conversationId } = seedConversation(server, "Long messages", Array(30).fill(text));
  await sleep(1000);
  const body = { query: "aardvark" };
  const resultRows = [];
  for (const [name, path] of [
    ["Search", "/api/search"],
    ["Find", `/api/conversations/${conversationId}/find`],
  ]) {
    let durationMs;
    const deltaGaps = await measureDeltaGaps({ client, upstream }, async () => {
      durationMs = await measureDuration(() => client.fetchJson(path, { body }));
    });
    resultRows.push([
      8,
      `${name} in 30 messages of 2M characters; gap in a live answer, p99 and worst`,
      `${formatMs(durationMs)}; ${deltaGaps}`,
      "",
    ]);
  }
  const recallMs = withServices(server, ({ searchIndex }) => {
    const startedAt = performance.now();
    searchIndex.findRelevantMessageIds(text, conversationId, 30);
    return performance.now() - startedAt;
  });
  return [...resultRows, [8, "Recall over the same messages", formatMs(recallMs), ""]];
}

export async function measureSearch({ server, client, upstream }) {
  const getRandomInteger = createSeededRandom(8);
  const pickCommonWord = () => VOCABULARY[getRandomInteger(12)];
  const pickRareWord = () => VOCABULARY[5000 + getRandomInteger(45_000)];
  const queryGenerators = {
    common: pickCommonWord,
    rare: pickRareWord,
    "two words": () => `${pickCommonWord()} ${getRandomInteger(2) ? pickCommonWord() : pickRareWord()}`,
    "half-typed": () => (getRandomInteger(2) ? pickCommonWord() : pickRareWord()).slice(0, 1 + getRandomInteger(5)),
  };
  const resultRows = [];
  let storedCount = 0;
  for (const [messageCount, targetLatency] of [
    [100_000, "30 ms"],
    [1_000_000, "150 ms"],
  ].slice(0, process.env.SMALL ? 1 : 2)) {
    addMessages(server, messageCount - storedCount, Boolean(process.env.IMPORTED));
    storedCount = messageCount;
    // `addMessages` blocks this process for so long that the server closes the idle connection. Waits 1 s, so that the
    // HTTP client detects the closed connection.
    await sleep(1000);
    const results = [];
    for (const [kind, createQuery] of Object.entries(queryGenerators)) {
      const durationsMs = [];
      for (let queryIndex = 0; queryIndex < 60; queryIndex++)
        durationsMs.push(
          await measureDuration(() => client.fetchJson("/api/search", { body: { query: createQuery() } })),
        );
      results.push(`${kind} ${formatMs(computePercentile(durationsMs, 0.95))}`);
    }
    resultRows.push([
      8,
      `Search, p95, ${messageCount.toLocaleString("en")} messages`,
      results.join(", "),
      targetLatency,
    ]);
    const listMs = await measureDuration(() => client.fetchJson("/api/conversations"));
    const sendMs = await measureDuration(() => client.sendAndWait(`${pickRareWord()} and ${pickCommonWord()}`));
    resultRows.push([
      8,
      "Beside them: the list, and a whole short answer",
      `${formatMs(listMs)}, ${formatMs(sendMs)}`,
      "",
    ]);
    resultRows.push([
      8,
      "Dropping erased words; gap in a live answer meanwhile, p99 and worst",
      await measureIndexCompaction({ server, client, upstream }),
      "",
    ]);
  }
  return [...resultRows, ...(await measureLongMessages({ server, client, upstream }))];
}
