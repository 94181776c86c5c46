import { expect, test } from "vitest";
import { resolveNextRequest } from "@/client/stores/next-request";

const catalog = ["default", "project", "last", "draft", "other"].map((id) => ({ id, name: `Name of ${id}` }));
const modelsById = Object.fromEntries(catalog.map((model) => [model.id, model]));
const withoutCatalog = { modelState: { modelsById: {}, catalog: null } };
const project = { id: "thesis", modelId: "project" };
const conversation = { revision: 3, modelId: "last", projectId: project.id, options: {} };
const loadedConversation = { conversation, revision: 3, path: [{ generation: { modelId: "other" } }] };
const lastOutboxEntry = { answers: [{ model: { id: "other" } }] };
const createAnswer = (modelId, modelAvailable = true) => ({
  generation: { modelId, modelName: "Original name", provider: null, modelAvailable },
});

const resolveRequestWithDefaults = (inputs, retriedMessage?) =>
  resolveNextRequest(
    {
      draft: {},
      workspace: { projects: [project], startingModelId: "default" },
      modelState: { modelsById, catalog },
      ...inputs,
    },
    retriedMessage,
  );
const listModelIds = ({ models }) => models.map(({ id }) => id);

test.each([
  ["no model without a default", { workspace: { projects: [], startingModelId: null } }, []],
  ["the workspace's default in a new conversation", {}, ["default"]],
  ["the default of the draft's project", { draft: { projectId: project.id } }, ["project"]],
  ["the workspace's default if the draft's project was deleted", { draft: { projectId: "deleted" } }, ["default"]],
  ["the conversation's last model rather than the project's", { loadedConversation }, ["last"]],
  ["the listed model until the conversation has loaded", { listedConversation: conversation }, ["last"]],
  [
    "the loaded model rather than the listed one",
    { loadedConversation, listedConversation: { ...conversation, modelId: "other" } },
    ["last"],
  ],
  [
    "the project's default if the conversation has no model",
    { listedConversation: { ...conversation, modelId: null } },
    ["project"],
  ],
  ["the model of a queued request", { loadedConversation, lastOutboxEntry }, ["other"]],
  [
    "the model of a confirmed request that the metadata does not include",
    { loadedConversation: { ...loadedConversation, revision: 4 } },
    ["other"],
  ],
  ["the draft's model first", { draft: { modelId: "draft" }, loadedConversation, lastOutboxEntry }, ["draft"]],
  [
    "all compared models rather than the draft's model",
    { draft: { modelId: "draft", comparedModelIds: ["other", "last"] } },
    ["other", "last"],
  ],
])("a prompt goes to %s", (_title, inputs, expectedModelIds) => {
  expect(listModelIds(resolveRequestWithDefaults(inputs))).toEqual(expectedModelIds);
});

test.each([
  ["the answer's model rather than the conversation's", { loadedConversation }, createAnswer("other"), ["other"]],
  ["the draft's model first", { draft: { modelId: "draft" } }, createAnswer("other"), ["draft"]],
  [
    "the answer's model if the draft's was removed",
    { draft: { modelId: "removed" } },
    createAnswer("other"),
    ["other"],
  ],
  ["one model in a comparison", { draft: { comparedModelIds: ["last", "draft"] } }, createAnswer("other"), ["other"]],
  ["no model if the answer's was removed", { loadedConversation }, createAnswer("removed"), []],
  ["an available model before the catalog has loaded", withoutCatalog, createAnswer("other"), ["other"]],
  ["no unavailable model before the catalog has loaded", withoutCatalog, createAnswer("other", false), []],
  ["no model for a prompt without an answer", { loadedConversation }, {}, []],
])("a retry goes to %s", (_title, inputs, retriedMessage, expectedModelIds) => {
  expect(listModelIds(resolveRequestWithDefaults(inputs, retriedMessage))).toEqual(expectedModelIds);
});

test("an unknown model is unavailable only after the catalog has loaded", () => {
  const draft = { modelId: "removed" };
  expect(resolveRequestWithDefaults({ draft }).models).toEqual([
    { id: "removed", name: "removed", isUnavailable: true },
  ]);
  expect(resolveRequestWithDefaults({ draft, ...withoutCatalog }).models[0].isUnavailable).toBe(false);
});

test("pending changes override the conversation's options by key", () => {
  const { options } = resolveRequestWithDefaults({
    listedConversation: { ...conversation, options: { effort: "high", temperature: 1, webSearch: true } },
    draft: { pendingOptions: { changes: { effort: "low", webSearch: null } } },
  });
  expect(options).toEqual({ effort: "low", temperature: 1 });
});
