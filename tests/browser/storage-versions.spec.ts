import { readDeviceStorage } from "./device-storage";
import { expect, getConversationPath, test } from "./fixtures";

/** Writes `entries` to the app's IndexedDB database, from a page that does not run the app. */
async function seedDatabase(page, entries) {
  await page.goto("/robots.txt");
  await page.evaluate(async (entries) => {
    const request = indexedDB.open("spchat", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("entries");
    await new Promise((resolve) => (request.onsuccess = resolve));
    const transaction = request.result.transaction("entries", "readwrite");
    for (const [key, value] of Object.entries(entries)) transaction.objectStore("entries").put(value, key);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  }, entries);
}

test("version 1 values in IndexedDB are migrated once, and newer or invalid values are left in place", async ({
  chat,
  page,
  client,
}) => {
  const answer = await client.sendAndWait("Earlier");
  const { conversationId } = answer.request;
  await seedDatabase(page, {
    [`draft:${conversationId}`]: { text: "Old draft", pendingOptions: { changes: { instructions: "Be brief." } } },
    "owed:1": { path: `/api/conversations/${conversationId}`, method: "PATCH", body: { title: "Old title" } },
    [`draft.v3:${conversationId}`]: { content: "Newer draft" },
    "outbox:invalid": { note: "Invalid entry" },
  });
  await chat.open(getConversationPath(answer));
  await expect(chat.composer).toHaveValue("Old draft");
  await expect
    .poll(async () => (await client.getConversation(answer)).conversation)
    .toMatchObject({ title: "Old title", options: { instructions: "Be brief." } });

  await chat.composer.fill("Replaced");
  await page.reload();
  await expect(chat.composer).toHaveValue("Replaced");
  const storedJson = await readDeviceStorage(page);
  expect(storedJson).toContain("Newer draft");
  expect(storedJson).toContain("Invalid entry");
  expect(storedJson).not.toContain("Old draft");
});

test("the migration code is loaded only if a version 1 value exists", async ({ chat, page }) => {
  const scripts = [];
  page.on("response", (response) => {
    if (response.url().endsWith(".js")) scripts.push(response.text().catch(() => ""));
  });
  const hasLoadedMigration = async () => (await Promise.all(scripts)).some((code) => code.includes("leftOutIds"));
  await chat.open();
  await chat.composer.fill("Current draft");
  await page.reload();
  await expect(chat.composer).toHaveValue("Current draft");
  expect(await hasLoadedMigration()).toBe(false);

  await page.evaluate(() => localStorage.setItem("draft:new", JSON.stringify({ text: "Old draft" })));
  await page.reload();
  await expect(chat.composer).toHaveValue("Old draft\nCurrent draft");
  expect(await hasLoadedMigration()).toBe(true);
});

test("the saved location and the cached conversation keep their version 1 formats", async ({ chat, page, client }) => {
  const path = getConversationPath(await client.sendAndWait("Earlier"));
  await chat.open(path);
  const listCachedFields = () =>
    page.evaluate(
      async (url) => Object.keys((await (await caches.match(url))?.json()) ?? {}),
      path.replace("/c/", "/copies/"),
    );
  await expect.poll(listCachedFields).toEqual(["copiedAt", "conversation", "leafId", "length", "messages"]);
  expect(await page.evaluate(() => JSON.parse(localStorage["place:last"]))).toEqual({ path });
});
