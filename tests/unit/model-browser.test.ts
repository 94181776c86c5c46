import { describe, expect, test } from "vitest";
import { buildListRows, DEFAULT_FILTERS } from "@/features/models/model-listing";
import { createModelSearch } from "@/features/models/model-search";
import { normalizeCatalog } from "@/lib/openrouter/models";
import { catalogSchema } from "@/lib/openrouter/schemas";
import { createMockCatalog, MODELS } from "../simulator/catalog";
import { hasSharedData, readSharedJson, SKIP_REASON_SUFFIX } from "../support/shared-data";

const parseCatalog = (body) => normalizeCatalog(catalogSchema.parse(body).data);
const models = parseCatalog({ data: createMockCatalog() });
const listFilteredRows = (filters, preferences = []) =>
  buildListRows(models, false, { ...DEFAULT_FILTERS, ...filters }, preferences);
const getModelIds = (rows) => rows.flatMap(({ model }) => model?.id ?? []);

test("every model is the first result for its own id", () => {
  const searchModels = createModelSearch(models);
  for (const { id } of models) expect(searchModels(` ${id.toUpperCase()} `)[0].id).toBe(id);
  expect([searchModels("sgae 4.5")[0].id, searchModels(`https://openrouter.ai/${MODELS.swift}`)[0].id]).toEqual([
    MODELS.sage,
    MODELS.swift,
  ]);
  expect([searchModels("sagge 4.5")[0].id, searchModels("swift2")[0].id, searchModels("zzzz").length]).toEqual([
    MODELS.sage,
    MODELS.swift,
    0,
  ]);
});

test("a version is found without its period, and a family lists its newest model first", () => {
  expect(createModelSearch(models)("sage45")[0]?.id).toBe(MODELS.sage);
  const names = ["GPT-4", "GPT-4 Turbo", "GPT-5", "GPT-5.6 Sol"];
  const searchModels = createModelSearch(
    names.map((name, listedAt) => ({ id: `a/${listedAt}`, name, metadata: { listedAt } })),
  );
  expect(searchModels("gpt").map(({ name }) => name)).toEqual(["GPT-5.6 Sol", "GPT-5", "GPT-4", "GPT-4 Turbo"]);
  expect(["gpt4", "gpt5", "gpt56"].map((query) => searchModels(query)[0].name)).toEqual([
    "GPT-4",
    "GPT-5",
    "GPT-5.6 Sol",
  ]);
});

test("pinned, favorite and recent models come first, each once", () => {
  const preferences = [
    { modelId: MODELS.pocket, lastUsedAt: 2 },
    { modelId: MODELS.sage, favorite: true, lastUsedAt: 1 },
    { modelId: MODELS.swift, favorite: true, pinned: true },
    { modelId: "gone/model", favorite: true },
  ];
  const rows = listFilteredRows({}, preferences);
  expect(rows.slice(0, 7).map((row) => row.heading ?? row.model.id)).toEqual([
    "Pinned",
    MODELS.swift,
    "Favorites",
    MODELS.sage,
    "Recent",
    MODELS.pocket,
    "All models · newest first",
  ]);
  expect(getModelIds(rows)).toHaveLength(models.length);
});

test("filters combine", () => {
  expect(
    getModelIds(
      listFilteredRows({
        reasoning: true,
        vision: true,
        tools: true,
        provider: "Atlas",
        minWindowTokens: 1_000_000,
        maxPrice: 10,
      }),
    ),
  ).toContain(MODELS.horizon);
  for (const filters of [
    { reasoning: true },
    { vision: true },
    { free: true },
    { provider: "Tern" },
    { minWindowTokens: 200_000 },
    { maxPrice: 0.5 },
  ]) {
    expect(getModelIds(listFilteredRows(filters))).not.toContain(MODELS.swift);
  }
  expect(getModelIds(listFilteredRows({ tools: true }))).not.toContain(MODELS.pocket);
});

test("a variable-price model sorts last by price and matches neither price filter", () => {
  expect(getModelIds(listFilteredRows({ sort: "price" })).at(-1)).toBe(MODELS.router);
  expect([
    ...getModelIds(listFilteredRows({ free: true })),
    ...getModelIds(listFilteredRows({ maxPrice: 15 })),
  ]).not.toContain(MODELS.router);
});

test("each sort order lists the expected model first", () => {
  const getFirstModel = (sort) => listFilteredRows({ sort })[1].model;
  expect([
    getFirstModel("price").free,
    getFirstModel("window").contextLength,
    getFirstModel("name").name,
    getFirstModel("newest").id,
  ]).toEqual([true, 1_000_000, "Auto Router", MODELS.sage]);
});

describe.skipIf(!hasSharedData)(`the real catalog${SKIP_REASON_SUFFIX}`, () => {
  const realModels = hasSharedData ? parseCatalog(readSharedJson("openrouter/models.json")) : [];
  const findModel = (id) => realModels.find((model) => model.id === id);

  test.for([
    ["sonet 4.5", "anthropic/claude-sonnet-4.5"],
    ["gpt5", "openai/gpt-5"],
    ["GPT 5 mini", "openai/gpt-5-mini"],
    ["4o", "openai/gpt-4o"],
    ["gemni 2.5 pro", "google/gemini-2.5-pro"],
    ["claude-haiku-4-5", "anthropic/claude-haiku-4.5"],
    ["deepseek r1", "deepseek/deepseek-r1"],
    ["openai/gpt-4o-mini", "openai/gpt-4o-mini"],
  ])("%s finds %s first", ([query, id]) => {
    expect(createModelSearch(realModels)(query)[0].id).toBe(id);
  });

  test("names without a colon still get their provider, and songs priced per clip are not free", () => {
    expect(
      ["anthropic/claude-opus-5", "~openai/gpt-latest", "mistralai/mistral-large"].map((id) => findModel(id).provider),
    ).toEqual(["Anthropic", "OpenAI", "Mistral"]);
    expect([
      findModel("google/lyria-3-pro-preview").free,
      findModel("openrouter/auto").free,
      findModel("openrouter/free").free,
    ]).toEqual([false, false, true]);
  });
});
