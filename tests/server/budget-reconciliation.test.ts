import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import {
  advanceClock,
  CLOCK_ENV,
  OVERSIZED_RESPONSE,
  fetchChatError,
  findEarlyMorningTimeZone,
  MINUTE_MS,
  waitUntilIdle,
} from "../support/budget";
import { createTestFixture } from "../support/test-fixture";

const GATEWAY_TIMEOUT_RESPONSE = { status: 504, body: "<html>Gateway timeout</html>" };

async function createFixture(dailyCapUsd) {
  const fixture = await createTestFixture(CLOCK_ENV);
  await fixture.client.updateSettings({ dailyCapUsd, timeZone: findEarlyMorningTimeZone() });
  return fixture;
}

async function stopBeforeHeaders({ client, upstream, server }, mockResponse = {}) {
  const pendingCall = upstream.enqueueResponse({ pauseAt: "headers", ...mockResponse });
  const answer = await client.send("Stopped", { model: MODELS.sage });
  const call = await pendingCall;
  await client.cancelGeneration(answer.id);
  await call.closed;
  await waitUntilIdle(server);
  return answer;
}

const pollUsage = (apiClient) => expect.poll(() => apiClient.fetchJson("/api/usage?range=all"));

test("a cancelled request that was not billed is shown as a reservation, and released within minutes", async () => {
  const fixture = await createFixture(0.3);
  const { client, server } = fixture;
  const answer = await stopBeforeHeaders(fixture);
  const { message } = await fetchChatError(client, MODELS.sage);
  expect(message).toMatch(
    /\$0 is spent\. \$0\.300 is reserved for 1 request .* at most 4 more minutes\..* Retry when the reservation ends/,
  );
  expect(await client.fetchJson("/api/usage/reservations")).toMatchObject([
    { budgetName: "Chat", state: "ended", requestCount: 1, usd: expect.closeTo(0.3, 3) },
  ]);

  await advanceClock(server, 4 * MINUTE_MS);
  await expect.poll(() => client.fetchJson("/api/usage/reservations")).toEqual([]);
  expect((await client.fetchMessage(answer)).generation.cost).toEqual({ confidence: "estimated", usd: 0 });
  expect((await client.sendAndWait("Hello", { model: MODELS.sage })).text).toContain("Hello");
});

test("timeouts that were billed are recorded as estimates and keep counting against the cap", async () => {
  const { client, server, upstream } = await createFixture(null);
  const agent = await createAgentClient(client, { dailyCapUsd: 1 });
  upstream.createDefaultResponse = () => ({
    ...OVERSIZED_RESPONSE,
    errorResponse: GATEWAY_TIMEOUT_RESPONSE,
    billInFull: true,
  });
  for (let hour = 0; hour < 3; hour++) {
    while ((await agent.sendTurn(buildMessagesRequest("Go", { max_tokens: 20_000 }))).status === 504);
    await advanceClock(server, 61 * MINUTE_MS);
  }
  expect(upstream.getBilledUsd()).toBeLessThanOrEqual(1);
  await pollUsage(client).toMatchObject({ estimatedUsd: expect.closeTo(upstream.getBilledUsd(), 6), unknownCount: 0 });
});

test("external usage of the API key is ignored before a request, and recorded after it only up to its reservation", async () => {
  const fixture = await createFixture(5);
  const { client, server, upstream } = fixture;
  upstream.addExternalUsage(20);
  await advanceClock(server, 3 * MINUTE_MS);
  await expect.poll(() => server.runSql("select 1 from key_usage_snapshots where usage_usd = 20")).toHaveLength(1);
  await stopBeforeHeaders(fixture);
  const [{ usd: reservedUsd }] = await client.fetchJson("/api/usage/reservations");
  await advanceClock(server, 4 * MINUTE_MS);
  await pollUsage(client).toMatchObject({ costUsd: 0, unknownCount: 0 });

  // Simulates a late charge from a host that continued generating, which is indistinguishable from external usage.
  upstream.addExternalUsage(20);
  await advanceClock(server, 4 * MINUTE_MS);
  await pollUsage(client).toMatchObject({ estimatedUsd: expect.closeTo(reservedUsd, 9) });
});

test("the cost of a recent request is attributed to an unbilled request only until the billing delay has elapsed", async () => {
  const fixture = await createFixture(5);
  const { client, server, upstream } = fixture;
  await stopBeforeHeaders(fixture);
  await advanceClock(server, 2 * MINUTE_MS);
  await client.sendAndWait("Hello", { model: MODELS.sage });
  await advanceClock(server, 2 * MINUTE_MS);
  await pollUsage(client).toMatchObject({ estimatedUsd: expect.closeTo(upstream.getBilledUsd(), 9) });
  await advanceClock(server, 2 * MINUTE_MS);
  await pollUsage(client).toMatchObject({ estimatedUsd: 0, costUsd: upstream.getBilledUsd() });
});

test("a reservation persists through an outage of /key and a crash, and is reconciled afterwards", async () => {
  const { client, server, upstream } = await createFixture(0.3);
  upstream.keyResponse = { status: 503, body: {} };
  const pendingCall = upstream.enqueueResponse({ text: "word".repeat(5000), pauseAt: "headers", billInFull: true });
  const answer = await client.send("Interrupted", { model: MODELS.sage });
  await pendingCall;
  await answer.disconnect();
  await server.restart();
  await advanceClock(server, 120 * MINUTE_MS);
  expect((await fetchChatError(client, MODELS.sage)).message).toContain("until OpenRouter reports the cost");

  upstream.keyResponse = undefined;
  await advanceClock(server, MINUTE_MS);
  await pollUsage(client).toMatchObject({ estimatedUsd: expect.closeTo(upstream.getBilledUsd(), 9), unknownCount: 0 });
  expect(await client.fetchJson("/api/usage/reservations")).toEqual([]);
});
