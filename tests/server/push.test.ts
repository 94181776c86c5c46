import { expect, onTestFinished, test } from "vitest";
import { ApiClient } from "../support/api-client";
import { startPushService } from "../support/push-service";
import { createTestFixture } from "../support/test-fixture";

async function subscribeDevice(apiClient, showsText = false) {
  const service = await startPushService();
  onTestFinished(service.close);
  await apiClient.fetchJson("/api/push", { method: "PATCH", body: { ...service.subscription, showsText } });
  return service;
}

test("an unacknowledged answer sends a notification, with its text only if showsText is set", async () => {
  const { client, upstream, server } = await createTestFixture();
  const [plainDevice, previewDevice] = [await subscribeDevice(client), await subscribeDevice(client, true)];
  const acknowledgedAnswer = await client.sendAndWait("Seen");
  await client.fetchJson(`/api/conversations/${acknowledgedAnswer.request.conversationId}/seen`, {
    body: { read: true },
  });
  void upstream.enqueueResponse({ text: "Partly", pauseAt: "text" });
  await client.cancelGeneration((await (await client.send("Stopped")).waitForText("Partly")).id);
  const unacknowledgedAnswer = await client.sendAndWait("Biopsy results");
  await client.sendAndWait("Hidden words", { temporary: true });
  void upstream.enqueueResponse({ errorResponse: "bad-key" });
  await client.sendAndWait("Doomed");

  await expect.poll(() => [plainDevice.receivedMessages.length, previewDevice.receivedMessages.length]).toEqual([3, 3]);
  const findNotification = (service, { request }) =>
    service.receivedMessages.find(({ tag }) => tag.includes(request.conversationId));
  const { publicKey } = await client.fetchJson("/api/push", { body: {} });
  expect(findNotification(plainDevice, unacknowledgedAnswer)).toMatchObject({
    title: "Answer ready",
    body: "Swift 2",
    navigate: `${server.url}/c/${unacknowledgedAnswer.request.conversationId}`,
    signerKey: publicKey,
  });
  expect(findNotification(previewDevice, unacknowledgedAnswer)).toMatchObject({
    title: "Biopsy results",
    body: "You said: Biopsy results",
  });
  expect(plainDevice.receivedMessages.map(({ title }) => title)).toContain("The answer failed");
  expect(JSON.stringify(plainDevice.receivedMessages)).not.toMatch(/Biopsy|Doomed/);
  expect(JSON.stringify(previewDevice.receivedMessages)).not.toMatch(/Hidden|Seen|Stopped/);
  const { conversations } = await client.fetchJson("/api/conversations");
  expect(conversations.filter(({ unread }) => unread).map(({ title }) => title)).toEqual(["Doomed", "Biopsy results"]);
});

test("an expired subscription is deleted, a signed-out device is not notified, and an unknown endpoint is rejected", async () => {
  const { client, server } = await createTestFixture();
  const secondClient = await ApiClient.signIn(server);
  const [expiredDevice, signedOutDevice] = [await subscribeDevice(client), await subscribeDevice(secondClient)];
  expiredDevice.status = 410;
  await secondClient.fetchJson("/api/session", { method: "DELETE" });
  await client.sendAndWait("Anyone?");
  await expect.poll(() => server.runSql("select * from push_subscriptions")).toEqual([]);
  expect([expiredDevice.receivedMessages.length, signedOutDevice.receivedMessages.length]).toEqual([1, 0]);
  const body = {
    ...expiredDevice.subscription,
    endpoint: expiredDevice.subscription.endpoint.replace("127.0.0.1", "localhost"),
  };
  expect(await client.fetchError("/api/push", { method: "PATCH", body })).toMatchObject({ status: 400 });
});
