import { readFixtureJson, startReleaseServer } from "../support/release-fixture";
import { createChatPage, expect, test as base } from "./fixtures";
import { addVirtualAuthenticator } from "./virtual-authenticator";

const expectedData = readFixtureJson("expected.json");
const storageEntries = readFixtureJson("browser-storage.json");
const findConversationId = (title) =>
  expectedData.responses["/api/conversations"].conversations.findLast((conversation) => conversation.title === title)
    .id;

const test = base.extend({
  server: async ({ upstream }, use) => {
    const server = await startReleaseServer(upstream);
    await use(server);
    await server.dispose();
  },
  baseURL: ({ server }, use) => use(server.url),
});

test("the release's passkey signs in, its drafts open, and its queued requests are sent once", async ({
  page,
  upstream,
  client,
}) => {
  const chat = createChatPage(page);
  await page.goto("/login");
  await page.evaluate((entries) => Object.assign(localStorage, entries), storageEntries);
  const { cdp, authenticatorId } = await addVirtualAuthenticator(page);
  await cdp.send("WebAuthn.addCredential", { authenticatorId, credential: expectedData.passkey });
  await chat.getButton("Use a passkey").click();

  await expect(chat.composer).toHaveValue("A draft with a file");
  await expect(chat.getButton("Remove draft.txt")).toBeVisible();
  const queuedId = findConversationId("Stop and fail");
  const fetchQueuedPage = () => client.fetchJson(`/api/conversations/${queuedId}`);
  await expect.poll(async () => (await fetchQueuedPage()).messages.at(-1).generation.status).toBe("completed");
  await expect.poll(async () => (await fetchQueuedPage()).conversation.title).toBe("Renamed offline");
  const findCalls = (text) =>
    upstream.calls.filter(({ auxiliaryTask, prompt }) => !auxiliaryTask && prompt.includes(text));
  await chat.getButton("Send").click();
  await expect.poll(() => findCalls("Notes for the draft").length).toBe(1);

  await chat.open(`/c/${findConversationId("A long talk")}`);
  await expect(chat.composer).toHaveValue("A draft that searches");
  await chat.getButton("Send").click();
  await expect.poll(() => findCalls("A draft that searches")[0]?.raw).toContain("web_search");
  expect(findCalls("Sent while offline")).toHaveLength(1);
});
