import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createOpenRouterBackend } from "@/lib/openrouter";
import { Simulator, SIMULATOR_KEY } from "../simulator/simulator";
import { splitRandomly, createSeededRandom } from "../support/random";
import { hasSharedData, readSharedFile, readSharedJson, SKIP_REASON_SUFFIX } from "../support/shared-data";

const upstream = new Simulator();
beforeAll(() => upstream.start());
afterAll(() => upstream.stop());

const createGateway = () => createOpenRouterBackend({ baseUrl: upstream.url, apiKey: SIMULATOR_KEY }).chat;
const getRecordingPath = (name) => `openrouter/recordings/${name}`;
const chatRecordings = hasSharedData
  ? readSharedJson(getRecordingPath("index.json")).filter(({ endpoint }) => endpoint === "/chat/completions")
  : [];

/**
 * Serves the recording `file` over HTTP in random chunks derived from `seed`, and returns a summary of the gateway's
 * events.
 */
async function replayRecording({ file, status }, seed) {
  const bytes = readSharedFile(getRecordingPath(file));
  const chunks = splitRandomly(bytes, createSeededRandom(seed), Math.ceil(bytes.length / [1, 30, 600][seed % 3]));
  void upstream.enqueueResponse({
    raw: { status, contentType: file.endsWith(".sse") ? "text/event-stream" : "application/json", pieces: chunks },
  });
  const request = {
    modelId: "any",
    messages: [{ role: "user", text: "Hi" }],
    maxTokens: 99,
    routing: { dataCollection: "deny" },
    signal: new AbortController().signal,
  };
  const events = [];
  for await (const event of createGateway().stream(request)) events.push(event);

  const filterEvents = (type) => events.filter((event) => event.type === type);
  const findAcceptedField = (field) => filterEvents("accepted").findLast((event) => event[field])?.[field] ?? null;
  const joinToolArguments = (id) =>
    filterEvents("tool.delta")
      .map((delta) => (delta.toolCallId === id ? delta.argumentsDelta : ""))
      .join("");
  expect([...filterEvents("end"), ...filterEvents("failure")]).toEqual([events.at(-1)]);
  return {
    content: filterEvents("content.delta")
      .map(({ text }) => text)
      .join(""),
    reasoning: filterEvents("reasoning.delta")
      .map(({ text }) => text)
      .join(""),
    toolCalls: filterEvents("tool.start").map(({ toolCallId: id, name }) => ({
      id,
      name,
      arguments: joinToolArguments(id),
    })),
    origin: [findAcceptedField("upstreamId"), findAcceptedField("servedModelId"), findAcceptedField("host")],
    urls: filterEvents("citation").map(({ url }) => url),
    images: filterEvents("image").map(({ bytes }) => bytes.toString("base64")),
    usage: filterEvents("usage").at(-1),
    lastEvent: events.at(-1),
  };
}

const STREAM_ERROR_CODES = {
  "stream-error-after-reasoning": "INVALID_REQUEST",
  "stream-error-empty-choices": "INVALID_REQUEST",
  "stream-error-bare": "PROVIDER_UNAVAILABLE",
  "stream-error-after-text": "PROVIDER_UNAVAILABLE",
  "stream-error-finish-only": "PROVIDER_UNAVAILABLE",
  "stream-cut-mid-event": "NETWORK_ERROR",
};

const EXPECTED_ERRORS = {
  "error-401": ["AUTHENTICATION_ERROR", false],
  "error-400-context-length": ["CONTEXT_TOO_LARGE", false],
  "error-400-unknown-model": ["MODEL_UNAVAILABLE", false],
  "error-400-temperature": ["INVALID_REQUEST", false],
  "error-400-empty-input": ["INVALID_REQUEST", false],
  "error-400-provider-raw": ["INVALID_REQUEST", false],
  "error-400-thinking-signature": ["INVALID_REQUEST", false],
  "error-402-cannot-afford": ["INSUFFICIENT_CREDITS", false],
  "error-402-in-flight": ["INSUFFICIENT_CREDITS", true],
  "error-403-key-limit": ["INSUFFICIENT_CREDITS", false],
  "error-403-moderation": ["CONTENT_REJECTED", false],
  "error-404-no-endpoints": ["INVALID_REQUEST", false],
  "error-404-image-input": ["INVALID_REQUEST", false],
  "error-404-batch-only": ["MODEL_UNAVAILABLE", false],
  "error-404-availability": ["MODEL_UNAVAILABLE", false],
  "error-408-timeout": ["TIMEOUT", true],
  "error-413-image": ["INVALID_REQUEST", false],
  "error-429-upstream": ["RATE_LIMIT", true],
  "error-429-free-daily": ["RATE_LIMIT", false],
  "error-503-availability": ["PROVIDER_UNAVAILABLE", true],
  "error-in-200-body": ["PROVIDER_UNAVAILABLE", true],
  "error-in-200-choice-content-filter": ["CONTENT_REJECTED", false],
};

const getBaseName = (file) => file.split(".")[0];
const filterRecordings = (pattern) => chatRecordings.filter(({ file }) => pattern.test(file));
const computeCostUsd = (usage) =>
  usage.is_byok ? usage.cost + usage.cost_details.upstream_inference_cost : usage.cost;

describe.skipIf(!hasSharedData)(`recorded responses${SKIP_REASON_SUFFIX}`, () => {
  test("the directory contains stream recordings and every expected error recording", () => {
    expect(filterRecordings(/\.sse$/).length).toBeGreaterThan(30);
    expect(
      filterRecordings(/^error-/)
        .map(({ file }) => getBaseName(file))
        .sort(),
    ).toEqual(Object.keys(EXPECTED_ERRORS).sort());
  });

  test.for(filterRecordings(/\.sse$/))("$file", async (entry) => {
    const expected = readSharedJson(getRecordingPath(entry.file.replace(".sse", ".expected.json")));
    const { usage, extra, finishReason } = expected;
    const expectedErrorCode = STREAM_ERROR_CODES[getBaseName(entry.file)];
    for (const seed of [0, 1, 2, 4, 5]) {
      const result = await replayRecording(entry, seed);
      expect(result).toMatchObject({
        content: expected.content + extra.refusal,
        reasoning: expected.reasoning,
        toolCalls: expected.toolCalls,
        origin: [extra.id, expected.model, expected.provider],
        urls: extra.annotations.map((annotation) => annotation.url_citation.url),
        images: extra.images.map((image) => image.image_url.url.split(",")[1]),
        lastEvent: expectedErrorCode
          ? { failure: { code: expectedErrorCode, mayBeBilled: true } }
          : { finishReason: finishReason === "end_turn" ? "stop" : (finishReason ?? "stop") },
      });
      const { promptTokens, completionTokens, reasoningTokens, cachedTokens, cost } = result.usage ?? {};
      expect([promptTokens, completionTokens, reasoningTokens, cachedTokens, cost]).toEqual([
        usage?.prompt_tokens,
        usage?.completion_tokens,
        usage?.completion_tokens_details?.reasoning_tokens,
        usage?.prompt_tokens_details?.cached_tokens,
        usage ? computeCostUsd(usage) : undefined,
      ]);
    }
  });

  test.for(filterRecordings(/^error-/))("$file", async (entry) => {
    const [code, isRetryable] = EXPECTED_ERRORS[getBaseName(entry.file)];
    for (const seed of [0, 1, 2]) {
      const { failure } = (await replayRecording(entry, seed)).lastEvent;
      expect(failure).toMatchObject({ code, retryable: isRetryable, mayBeBilled: entry.status === 200 });
      expect(failure.message).not.toMatch(/REDACTED|sample flagged text|request_id|Provider returned error/);
      if (code === "INSUFFICIENT_CREDITS") expect(failure.message).toContain("credits");
    }
  });

  test.for(filterRecordings(/^chat-/))("$file, sent as a non-streaming response", async (entry) => {
    const { choices, usage } = readSharedJson(getRecordingPath(entry.file));
    const { content, annotations = [], images = [] } = choices[0].message;
    const result = await replayRecording(entry, 1);
    expect(result).toMatchObject({
      content: content ?? "",
      urls: annotations.flatMap((annotation) => annotation.url_citation?.url ?? []),
      lastEvent: { type: "end" },
    });
    expect(result.images).toHaveLength(images.length);
    expect(result.usage.cost).toBe(computeCostUsd(usage));
  });
});
