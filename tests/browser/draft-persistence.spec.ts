import { randomUUID } from "node:crypto";
import { MODELS } from "../simulator/catalog";
import { readDeviceStorage } from "./device-storage";
import { createChatPage, expect, getConversationPath, test } from "./fixtures";

const attachTextFiles = (page, files) =>
  page
    .locator("input[type=file]")
    .first()
    .setInputFiles(
      Object.entries(files).map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })),
    );

test("a prompt and a draft survive a reload while localStorage is full", async ({ chat, page, client, upstream }) => {
  await chat.open(getConversationPath(await client.sendAndWait("Earlier")));
  await expect(chat.answers).toHaveCount(1);
  await page.evaluate(() => {
    for (let length = 2 ** 22, index = 0; length >= 1; index++) {
      try {
        localStorage.setItem(`filler${index}`, "x".repeat(length));
      } catch {
        length /= 2;
      }
    }
  });
  await page.route("**/api/chat", (route) => route.abort());
  await chat.send("Queued offline");
  await chat.composer.fill("Typed afterwards");
  await page.reload();
  await expect(chat.composer).toHaveValue("Typed afterwards");
  await page.unroute("**/api/chat");
  await expect(chat.answers.last()).toContainText("You said: Queued offline");
  expect(upstream.findCalls("Queued offline")).toHaveLength(1);
});

test("the drafts, outbox and queued requests of version 0.1.0 are migrated", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  const answer = await client.sendAndWait("Earlier", { model: MODELS.sage });
  const { conversationId } = answer.request;
  const [messageId, answerId] = [randomUUID(), randomUUID()];
  const { generation } = await client.fetchMessage(answer);
  const legacyEntries = {
    [`draft:${conversationId}`]: { text: "Old draft", webSearch: true, options: { instructions: "Be brief." } },
    [`outbox:${answerId}`]: {
      conversationId,
      answerId,
      rivalIds: [],
      path: "/api/chat",
      body: {
        conversationId,
        messageId,
        parentId: answer.id,
        text: "Old prompt",
        webSearch: true,
        answerId,
        model: MODELS.sage,
      },
      tail: [
        { id: messageId, parentId: answer.id, depth: 2, role: "user", text: "Old prompt", createdAt: 1 },
        {
          id: answerId,
          parentId: messageId,
          depth: 3,
          role: "assistant",
          text: "",
          createdAt: 1,
          generation: { ...generation, id: answerId, status: "queued" },
        },
      ],
      startsConversation: false,
      modes: { webSearch: true },
    },
    "owed:1": { path: `/api/conversations/${conversationId}`, method: "PATCH", body: { title: "Old title" } },
  };
  await page.goto("/robots.txt");
  await page.evaluate((entries) => {
    for (const [key, value] of Object.entries(entries)) localStorage.setItem(key, JSON.stringify(value));
  }, legacyEntries);
  await chat.open(getConversationPath(answer));
  await expect(chat.answers.last()).toContainText("You said: Old prompt");
  await expect
    .poll(async () => (await client.getConversation(answer)).conversation)
    .toMatchObject({ title: "Old title", options: { instructions: "Be brief.", webSearch: true } });
  await page.reload();
  await expect(chat.composer).toHaveValue("Old draft");
  expect(JSON.stringify(upstream.findCalls("Old prompt")[0].body)).toContain("web_search");
});

test("two tabs restore a rejected prompt once @desktop", async ({ chat, context, client }) => {
  const path = getConversationPath(await client.sendAndWait("Earlier"));
  await client.updateSettings({ dailyCapUsd: 0 });
  const routes = [];
  await context.route("**/api/chat", (route) => routes.push(route));
  await chat.open(path);
  await chat.send("Only once");
  const secondTab = createChatPage(await context.newPage());
  await secondTab.open(path);
  await expect.poll(() => routes.length).toBe(2);
  for (const [index, tab] of [chat, secondTab].entries()) {
    await routes[index].continue();
    await expect(tab.prompts).toHaveText(["Earlier"]);
    await expect(secondTab.composer).toHaveValue("Only once");
  }
  await expect(chat.composer).toHaveValue("Only once");
});

test("uploads resume after a reload, and equal bytes under two names are two attachments", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  await page.route("**/api/files", () => {});
  await attachTextFiles(page, { "first.txt": "Same bytes", "second.txt": "Same bytes" });
  await expect.poll(() => readDeviceStorage(page)).toMatch(/(first|second)\.txt.*(first|second)\.txt/);
  await page.unroute("**/api/files");
  await page.reload();
  await expect(chat.getButton(/^Remove .*txt/)).toHaveCount(2);
  await chat.sendAndWait("Compare them");
  await page.reload();
  await expect(chat.prompts.getByRole("link")).toHaveText([/first.txt/, /second.txt/]);
  expect(upstream.calls[0].prompt).toMatch(/first\.txt.*second\.txt/s);
});

test("an expired session redirects to the sign-in page without a confirmation dialog during an upload", async ({
  chat,
  page,
  context,
  faultProxy,
}) => {
  const dialogs = [];
  page.on("dialog", (dialog) => {
    dialogs.push(dialog.type());
    void dialog.dismiss();
  });
  await chat.open("/settings");
  await page.route("**/api/import?*", () => {});
  await page
    .getByLabel("Export to import")
    .setInputFiles({ name: "export.json", mimeType: "application/json", buffer: Buffer.from("[]") });
  await context.clearCookies();
  faultProxy.dropConnections();
  await expect(page).toHaveURL(/login/);
  expect(dialogs).toEqual([]);
});

test("leaving a temporary conversation with Back, or with a draft, requires confirmation before the purge", async ({
  chat,
  page,
  server,
}) => {
  const confirmationDialog = page.getByRole("dialog", { name: "Erase this conversation?" });
  await chat.open();
  await chat.getButton("Attach and options").click();
  await page.getByRole("menuitemcheckbox", { name: "Temporary conversation" }).click();
  await chat.sendAndWait("Secret");
  await page.goBack();
  await chat.getButton("Cancel", confirmationDialog).click();
  await expect(confirmationDialog).toBeHidden();
  await chat.composer.fill("Unsent");
  await chat.openConversationList();
  await chat.conversationList.getByRole("link", { name: "New conversation" }).click();
  await chat.getButton("Cancel", confirmationDialog).click();
  await expect(chat.answers).toContainText("Secret");
  await expect(chat.composer).toHaveValue("Unsent");

  await page.goBack();
  await chat.getButton("Erase for good").click();
  await expect(chat.answers).toHaveCount(0);
  await expect.poll(() => server.runSql("select 1 from messages")).toEqual([]);
  expect(await readDeviceStorage(page)).not.toContain("Unsent");
});

test("a deletion reaches the server while IndexedDB writes fail @desktop", async ({ chat, page, client, server }) => {
  await client.sendAndWait("Obsolete");
  await chat.open();
  // Simulates an exceeded quota, which aborts the transaction asynchronously after the preceding writes have finished.
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = function (_value, key) {
      for (let index = 0; index < 2000; index++) this.get(key);
      this.get(key).onsuccess = () => this.transaction.abort();
      return this.get(key);
    };
    IDBTransaction.prototype.commit = () => {};
  });
  await chat.selectMenuItem(chat.getButton("Actions for Obsolete"), "Delete");
  await expect.poll(() => server.runSql("select id from conversations where deleted_at is not null")).toHaveLength(1);
});

test("an upload does not wait until IndexedDB has stored its file", async ({ chat, page }) => {
  await chat.open();
  // A transaction that always has a pending request blocks every later transaction on its store.
  await page.evaluate(async () => {
    const request = indexedDB.open("spchat");
    await new Promise((resolve) => (request.onsuccess = resolve));
    const store = request.result.transaction("entries", "readwrite").objectStore("entries");
    const extendTransaction = () => (store.count().onsuccess = extendTransaction);
    extendTransaction();
  });
  await attachTextFiles(page, { "notes.txt": "Quarterly figures" });
  await chat.sendAndWait("Summarize");
  await expect(chat.prompts.getByRole("link")).toHaveText([/notes.txt/]);
});
