import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { addConversation, seedConversation, withServices } from "../support/seed";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const searchMessages = async (query) => (await fixture.client.fetchJson("/api/search", { body: { query } })).hits;
const getMarkedTexts = ({ snippet }) => snippet.flatMap(({ text, match }) => (match ? text : []));

const STORED_TEXTS = [
  "École à Québec",
  "Москва",
  "ＡＢＣ",
  "明天去北京开会",
  "Le cœur de la ﬁn, l'été",
  "this AND that OR NOT near",
  "vectors in C++",
  "plain C here",
  "x => y",
  "서울에서 만나요",
  "a 🦦 swims",
  "call foo_bar.baz()",
];
let ids;
beforeAll(() => void ({ ids } = seedConversation(fixture.server, "Samples", STORED_TEXTS)));

test.for([
  ["école", 0, "École"],
  ["quebec", 0, "Québec"],
  ["que\u0301bec", 0, "Québec"],
  ["queb", 0, "Québec"],
  ["ecole q", 0, "École"],
  ["ecole AND quebec", 0, "Québec"],
  ["lʼété", 4, "été"],
  ["москва", 1, "Москва"],
  ["abc", 2, "ＡＢＣ"],
  ["北京", 3, "北京"],
  ["coeur", 4, "cœur"],
  ["fin", 4, "ﬁn"],
  ["l’ete", 4, "été"],
  ["AND", 5, "AND"],
  ['"that OR', 5, "OR"],
  ["NEAR(", 5, "near"],
  ["-this*", 5, "this"],
  ["C++", 6, "C"],
  ["=>", 8, "=>"],
  ["서울", 9, "서울"],
  ["🦦", 10, "🦦"],
  ["bar.baz", 11, "baz"],
])("the query %s ranks its message first, and highlights the match", async ([query, index, word]) => {
  const [hit] = await searchMessages(query);
  expect(hit.messageId).toBe(ids[index]);
  expect(getMarkedTexts(hit)).toContain(word);
});

test("non-adjacent CJK characters do not match a phrase query", async () => {
  expect(await searchMessages("北会")).toEqual([]);
});

test("no query causes an error, and any words of a message find it", async () => {
  const punctuationArbitrary = fc.string({ unit: fc.constantFrom(..."\"'()*^:-+{}\\,.\0 ") });
  const randomQueries = await fc.sample(fc.string({ unit: "binary" }));
  const punctuationSamples = await fc.sample(
    fc.tuple(punctuationArbitrary, punctuationArbitrary, punctuationArbitrary),
  );
  withServices(fixture.server, (app) => {
    for (const query of randomQueries) expect(() => app.searchIndex.search(query), query).not.toThrow();
    for (const [prefix, separator, suffix] of punctuationSamples) {
      const query = `${prefix}québec ${separator}école${suffix}`;
      expect(
        app.searchIndex.search(query).map(({ messageId }) => messageId),
        query,
      ).toContain(ids[0]);
    }
  });
});

test("titles rank first, messages rank by term frequency, and a snippet surrounds the match", async () => {
  const padding = "Some other words go here. ".repeat(60);
  const { ids } = seedConversation(fixture.server, "All about otters", [
    "Otters hold hands. Otters!",
    `${padding}Then came the otters, at last. ${padding}`,
  ]);
  const hits = await searchMessages("otters");
  expect(hits.map(({ source, messageId }) => [source, messageId])).toEqual([
    ["title", ids[1]],
    ["user", ids[0]],
    ["assistant", ids[1]],
  ]);
  expect(hits[2].snippet.map(({ text }) => text).join("")).toMatch(/^….{5,40}otters, at last.{50,150}…$/);
});

test.each(["| --- | --: |", "|-|-|", ":- | -:"])(
  "a snippet renders a table as its cells, with the delimiter row %s",
  async (delimiterRow) => {
    const { ids } = seedConversation(fixture.server, "Table", [`| Bird | Eggs |\n${delimiterRow}\n| Dunlin | -4 |`]);
    const { snippet } = (await searchMessages("dunlin")).find(({ messageId }) => messageId === ids[0]);
    expect(
      snippet
        .map(({ text }) => text)
        .join("")
        .trim(),
    ).toBe("Bird · Eggs Dunlin · -4");
  },
);

test("an old message is found among many newer matches", async () => {
  const { ids } = withServices(fixture.server, (app) => {
    const oldConversation = addConversation(app, "Old", ["the parsnip", "a parsec away"]);
    addConversation(
      app,
      "New",
      Array.from(
        { length: 2400 },
        (_, index) => `the pars${index.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}x`,
      ),
    );
    return oldConversation;
  });
  expect((await searchMessages("the parsnip"))[0].messageId).toBe(ids[0]);
  expect((await searchMessages("away pars")).map(({ messageId }) => messageId)).toEqual([ids[1]]);
});

test("a renamed title is found by its new terms, and a deleted conversation is excluded", async () => {
  const { conversationId } = seedConversation(fixture.server, "Before", ["capybara", "yes"]);
  await fixture.client.fetchJson(`/api/conversations/${conversationId}`, {
    method: "PATCH",
    body: { title: "Wombat" },
  });
  expect([(await searchMessages("before")).length, (await searchMessages("wombat")).length]).toEqual([0, 1]);
  await fixture.client.fetchJson(`/api/conversations/${conversationId}`, { method: "DELETE" });
  expect([await searchMessages("wombat"), await searchMessages("capybara")]).toEqual([[], []]);
});

test("a word from the title and one from a message find that message, and a higher limit returns more hits", async () => {
  const { ids } = seedConversation(fixture.server, "Trip to Montréal", ["where to eat", "try the bagels"]);
  seedConversation(fixture.server, "Baking", Array(40).fill("boil the bagels"));
  expect((await searchMessages("montreal bagels")).map(({ messageId }) => messageId)).toEqual([ids[1]]);
  expect(await searchMessages("bagels")).toHaveLength(30);
  expect((await fixture.client.fetchJson("/api/search", { body: { query: "bagels", limit: 60 } })).hits).toHaveLength(
    41,
  );
});
