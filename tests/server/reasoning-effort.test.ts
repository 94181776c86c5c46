import { expect, onTestFinished, test } from "vitest";
import { createModelRow, MODELS } from "../simulator/catalog";
import { startOllama } from "../simulator/ollama";
import { createTestFixture } from "../support/test-fixture";

const TOGGLE_REASONING_MODEL_ID = "northwind/switch-1";

test("each model is sent the reasoning setting in the format that it accepts", async () => {
  const ollama = await startOllama();
  onTestFinished(ollama.stop);
  const capabilities = ["completion", "thinking"];
  ollama.models["owl:latest"] = { capabilities };
  ollama.models["gpt-oss:20b"] = {
    capabilities,
    model_info: { "general.architecture": "gptoss", "gptoss.context_length": 131_072 },
  };
  const { client, upstream } = await createTestFixture({ OLLAMA_URL: ollama.url });
  upstream.catalog.push(
    createModelRow({
      id: TOGGLE_REASONING_MODEL_ID,
      name: "Northwind: Switch 1",
      capabilityFlags: "R",
      reasoning: { mandatory: false },
    }),
  );
  await client.sendAndWait("Wait for the first catalog sync");
  await client.fetchJson("/api/models/sync", { method: "POST" });

  const { models } = await client.fetchJson("/api/models");
  const getEfforts = (modelId) => models.find(({ id }) => id === modelId).efforts;
  expect([TOGGLE_REASONING_MODEL_ID, "ollama/owl:latest", "ollama/gpt-oss:20b"].map(getEfforts)).toEqual([
    ["none", "on"],
    ["none", "on"],
    ["low", "medium", "high"],
  ]);

  for (const [model, effort, expected] of [
    [TOGGLE_REASONING_MODEL_ID, "on", { enabled: true }],
    [TOGGLE_REASONING_MODEL_ID, "high", { enabled: true }],
    [TOGGLE_REASONING_MODEL_ID, "none", { effort: "none" }],
    [MODELS.sage, "on", { effort: "medium" }],
    [MODELS.swift, "on", undefined],
    ["ollama/owl:latest", "on", true],
    ["ollama/owl:latest", "medium", true],
    ["ollama/owl:latest", "none", false],
    ["ollama/gpt-oss:20b", "high", "high"],
    ["ollama/gpt-oss:20b", "none", undefined],
  ]) {
    await client.sendAndWait("Think", { model, options: { effort } });
    const actualSetting = model.startsWith("ollama/")
      ? ollama.calls.at(-1).body.think
      : upstream.calls.at(-1).body.reasoning;
    expect([model, effort, actualSetting]).toEqual([model, effort, expected]);
  }

  const shortAnswer = await client.sendAndWait("Briefly", {
    model: TOGGLE_REASONING_MODEL_ID,
    options: { effort: "on", maxTokens: 1000 },
  });
  expect(shortAnswer.lastEvent.generation.notes).toEqual([expect.stringContaining("reasoning setting was not sent")]);
});
