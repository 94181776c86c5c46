import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { StreamingSecretMask } from "@/lib/gateway/secret-mask";
import { createOpenRouterBackend } from "@/lib/openrouter";
import { MODELS } from "../simulator/catalog";
import { Simulator, SIMULATOR_KEY } from "../simulator/simulator";
import { findFreePort } from "../support/free-port";
import { splitRandomly, createSeededRandom } from "../support/random";

const upstream = new Simulator();
beforeAll(() => upstream.start());
afterAll(() => upstream.stop());

async function readLastEvent(options, routing = { dataCollection: "deny" }) {
  const gateway = createOpenRouterBackend({ baseUrl: upstream.url, apiKey: SIMULATOR_KEY, ...options }).chat;
  const request = {
    modelId: MODELS.swift,
    messages: [{ role: "user", text: "Hi" }],
    maxTokens: 99,
    routing,
    signal: new AbortController().signal,
  };
  let lastEvent;
  for await (lastEvent of gateway.stream(request));
  return lastEvent;
}

test.for(["headers", "text"])(
  "an idle timeout at the %s closes the socket, and the request may have been billed",
  async (pausePoint) => {
    const pendingCall = upstream.enqueueResponse({ text: "Half", pauseAt: pausePoint });
    expect(await readLastEvent({ timeouts: { idleMs: 150 } })).toMatchObject({
      failure: { code: "TIMEOUT", mayBeBilled: true },
    });
    expect(await (await pendingCall).closed).toMatchObject({ aborted: true });
  },
);

test("a stream may last longer than the idle timeout while data keeps arriving", async () => {
  void upstream.enqueueResponse({ text: "x".repeat(30), charactersPerDelta: 1, deltasPerSecond: 20 });
  expect(await readLastEvent({ timeouts: { idleMs: 1000, connectMs: 1000 } })).toEqual({
    type: "end",
    finishReason: "stop",
  });
});

test("mayBeBilled is false if the connection failed, and true if the request was sent", async () => {
  const baseUrl = `http://127.0.0.1:${await findFreePort()}`;
  expect(await readLastEvent({ baseUrl })).toMatchObject({ failure: { code: "NETWORK_ERROR", mayBeBilled: false } });
  expect(await readLastEvent({ baseUrl: upstream.url.replace("http:", "https:") })).toMatchObject({
    failure: { mayBeBilled: false },
  });
  void upstream.enqueueResponse({ streamFailure: "no-response" });
  expect(await readLastEvent({})).toMatchObject({ failure: { code: "NETWORK_ERROR", mayBeBilled: true } });
});

test("routing options are sent in the provider field", async () => {
  await readLastEvent({}, { dataCollection: "allow", order: ["simcloud"], allowFallbacks: false, sort: "price" });
  expect(upstream.calls.at(-1).body.provider).toEqual({
    data_collection: "allow",
    order: ["simcloud"],
    allow_fallbacks: false,
    sort: "price",
  });
});

test("the API key is masked across any chunk boundaries, and all other text is unchanged", async () => {
  const fragmentArbitrary = fc.oneof(
    fc.string(),
    fc.constant(SIMULATOR_KEY),
    fc.nat(SIMULATOR_KEY.length).map((end) => SIMULATOR_KEY.slice(0, end)),
  );
  const getRandomInteger = createSeededRandom(1);
  await fc.assert(
    fc.property(fc.array(fragmentArbitrary), (fragments) => {
      const text = fragments.join("");
      const mask = new StreamingSecretMask(SIMULATOR_KEY);
      const maskedChunks = splitRandomly(text, getRandomInteger, 20).map((chunk) => mask.push(chunk));
      expect(maskedChunks.join("") + mask.flush()).toBe(text.replaceAll(SIMULATOR_KEY, "sk-or-v1[redacted]"));
    }),
  );
  expect(new StreamingSecretMask(SIMULATOR_KEY).push("it ends in s")).toBe("it ends in s");
});
