import { expect, test } from "vitest";
import { createMockCatalog, createModelRow, MODELS } from "../simulator/catalog";
import { buildChatRequest } from "../support/api-client";
import { hasSharedData, readSharedJson, SKIP_REASON_SUFFIX } from "../support/shared-data";
import { createTestFixture } from "../support/test-fixture";

async function syncCatalog(apiClient) {
  const { catalog } = await apiClient.fetchJson("/api/models/sync", { method: "POST" });
  return { ...catalog, ...(await apiClient.fetchJson("/api/models")) };
}

test("the catalog loads at startup, excludes batch models, and is retained after invalid responses and a restart", async () => {
  const { client, upstream, server } = await createTestFixture();
  const { models } = await client.fetchJson("/api/models");
  expect(models).toHaveLength(400);
  expect(models[0]).toMatchObject({
    id: MODELS.sage,
    provider: "Northwind",
    contextLength: 200_000,
    pricing: { prompt: 0.000003 },
    capabilities: { vision: true, reasoning: true },
  });

  for (const invalidResponse of [
    { body: { data: [] } },
    { body: {} },
    { body: { data: [null, 7] } },
    { body: "<html>" },
    { status: 503, body: "down" },
  ]) {
    upstream.catalogResponse = invalidResponse;
    expect(await syncCatalog(client)).toMatchObject({ models, failure: expect.stringContaining("Retry") });
  }
  await server.restart();
  expect((await client.fetchJson("/api/models")).models).toEqual(models);
});

test("malformed rows do not fail the sync, and a price of -1 is neither free nor negative", async () => {
  const { client, upstream } = await createTestFixture();
  const malformedRows = [
    { id: "odd/router", pricing: { prompt: "-1", completion: "-1" } },
    { id: "odd/types", name: 7, context_length: "big", architecture: [] },
    { name: "No id" },
    null,
  ];
  upstream.catalog = [...malformedRows, ...createMockCatalog(), createMockCatalog()[0]];
  const { models, failure } = await syncCatalog(client);
  expect([failure, models.length]).toEqual([null, 402]);
  expect(models[0]).toMatchObject({ id: "odd/router", name: "odd/router", free: false });
  expect(models[0].pricing).toEqual({});
});

test("a new model needs no deployment, and the answers of a removed model are kept and marked unavailable", async () => {
  const { client, upstream } = await createTestFixture();
  const answer = await client.sendAndWait("Before");
  upstream.catalog = [createModelRow({ id: "~new/model:beta", name: "New: Model" })];
  await syncCatalog(client);
  expect((await client.fetchMessage(answer)).generation).toMatchObject({
    modelName: "Lumen: Swift 2",
    modelAvailable: false,
    cost: { confidence: "reported" },
  });
  expect(await client.fetchError("/api/chat", { body: buildChatRequest("After") })).toMatchObject({
    code: "MODEL_UNAVAILABLE",
    remedy: "pick-model",
  });
  expect((await client.sendFollowUp(answer, "After", { model: "~new/model:beta" })).lastEvent.generation.status).toBe(
    "completed",
  );
});

test.skipIf(!hasSharedData)(
  `both recorded OpenRouter catalogs load in chronological order${SKIP_REASON_SUFFIX}`,
  async () => {
    const { client, upstream } = await createTestFixture();
    await client.fetchJson("/api/models");
    for (const fileName of ["models-older.json", "models.json"]) {
      const body = readSharedJson(`openrouter/${fileName}`);
      upstream.catalogResponse = { body };
      const { models } = await syncCatalog(client);
      expect(models.map(({ id }) => id)).toEqual(body.data.map(({ id }) => id).filter((id) => !id.endsWith(":batch")));
      expect(models.filter(({ pricing }) => pricing?.prompt < 0 || pricing?.completion < 0)).toEqual([]);
    }
  },
);
