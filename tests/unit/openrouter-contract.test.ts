import { expect, onTestFinished, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { Simulator, SIMULATOR_KEY } from "../simulator/simulator";
import { assertNoContractViolations } from "../support/openrouter-contract";
import { validateResponses, validateRequest } from "../support/sdk-schemas";

const VALID_REQUEST = { model: MODELS.swift, max_tokens: 9, stream: true, messages: [{ role: "user", content: "Hi" }] };

test.for([
  [{ max_token: 9 }, "ChatRequest.max_token: unknown field"],
  [{ sessionId: "a" }, "ChatRequest.sessionId: unknown field"],
  [{ provider: { max_price: { promt: "1" } } }, "ChatRequest.provider.max_price.promt: unknown field"],
  [{ reasoning: { effort: "on" } }, 'ChatRequest.reasoning.effort: unknown value "on"'],
  [{ temperature: "1" }, "ChatRequest.temperature"],
  [{ plugins: [{ id: "file_parser" }] }, "ChatRequest.plugins.0"],
])("a request with %j is a violation", async ([fields, expectedViolation]) => {
  expect(await validateRequest("ChatRequest", { ...VALID_REQUEST, ...fields })).toEqual([
    expect.stringContaining(expectedViolation),
  ]);
});

test("a tool's parameter schema may have any keys", async () => {
  const tools = [{ type: "function", function: { name: "f", parameters: { properties: { file_path: {} } } } }];
  expect(await validateRequest("ChatRequest", { ...VALID_REQUEST, tools })).toEqual([]);
});

test.for([
  [{ delta: { contents: "Hi" } }, "ChatStreamChunk.choices.0.delta.contents: unknown field"],
  [{ finish_reason: "done" }, "ChatStreamChunk: unknown enum value"],
  [{ delta: { reasoning_details: [{ type: "thought" }] } }, "matches no variant"],
  [{ index: undefined }, "ChatStreamChunk.choices.0.index"],
])("a chunk with %j is a violation", async ([fields, expectedViolation]) => {
  const choices = [{ index: 0, delta: {}, finish_reason: null, ...fields }];
  const chunk = { id: "1", object: "chat.completion.chunk", created: 1, model: "m", provider: "p", choices };
  expect(await validateResponses("ChatStreamChunk", [chunk])).toEqual([expect.stringContaining(expectedViolation)]);
});

test("every route of the simulator conforms to the contract, and a request that violates it fails the check", async () => {
  const upstream = await new Simulator().start();
  onTestFinished(() => upstream.stop());
  const sendRequest = async (path, body?) => {
    const headers = { authorization: `Bearer ${SIMULATOR_KEY}` };
    const response = await fetch(upstream.url + path, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    expect([response.status, await response.text()]).toEqual([200, expect.any(String)]);
  };
  upstream.createDefaultResponse = () => ({
    text: "Hello",
    reasoning: "Hm",
    toolCall: { name: "read", input: { file_path: "a" } },
  });
  await sendRequest("/chat/completions", VALID_REQUEST);
  for (const stream of [true, false]) {
    await sendRequest("/messages", { ...VALID_REQUEST, stream });
    await sendRequest("/responses", { model: MODELS.swift, input: "Hi", stream });
  }
  for (const path of ["/models", "/key", `/generation?id=${upstream.calls[0].id}`]) await sendRequest(path);
  await assertNoContractViolations();

  await sendRequest("/chat/completions", { ...VALID_REQUEST, transforms: [] });
  await expect(assertNoContractViolations()).rejects.toThrow("ChatRequest.transforms: unknown field");
});
