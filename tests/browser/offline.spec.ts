import { cpSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PASSWORD, ROOT_DIRECTORY } from "../support/app-server";
import { seedConversation } from "../support/seed";
import { readDeviceStorage } from "./device-storage";
import { createChatPage, expect, createSequence, getConversationPath, test } from "./fixtures";

test.use({ serviceWorkers: "allow" });

const listCachedPaths = (page) =>
  page.evaluate(async () => {
    const requestLists = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return requestLists.flat().map(({ url }) => new URL(url).pathname);
  });

async function waitUntilCached(page, answer?) {
  await page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
  if (answer)
    await expect
      .poll(() => listCachedPaths(page))
      .toEqual(expect.arrayContaining(["/copies/list", getConversationPath(answer).replace("/c/", "/copies/")]));
}

test("the app is installable, and its precache excludes grammars", async ({ chat, page, playwright, server }) => {
  await chat.open();
  await waitUntilCached(page);
  const cdp = await page.context().newCDPSession(page);
  const { errors, data } = await cdp.send("Page.getAppManifest");
  expect([errors, JSON.parse(data)]).toMatchObject([
    [],
    { display: "standalone", icons: expect.arrayContaining([expect.objectContaining({ purpose: "maskable" })]) },
  ]);

  const unauthenticatedClient = await playwright.request.newContext({ baseURL: server.url, maxRedirects: 0 });
  const linkedPaths = await page
    .locator("head link[rel^=apple-touch]")
    .evaluateAll((links) => links.map((link) => link.getAttribute("href")));
  expect(linkedPaths).toHaveLength(23);
  for (const path of [...linkedPaths, ...JSON.parse(data).icons.map(({ src }) => src), "/sw.js"])
    expect((await unauthenticatedClient.get(path)).status(), path).toBe(200);

  const paths = await listCachedPaths(page);
  expect(paths).toEqual(expect.arrayContaining(["/", "/api/models", expect.stringMatching(/inter-latin.*woff2/)]));
  const getTransferSizeBytes = (path) =>
    readFileSync(join(ROOT_DIRECTORY, path.replace("/_next", ".next") + (path.endsWith("woff2") ? "" : ".br"))).length;
  expect(
    paths.filter((path) => path.startsWith("/_next")).reduce((sum, path) => sum + getTransferSizeBytes(path), 0),
  ).toBeLessThan(600_000);

  await chat.openConversationList();
  await chat.getButton("Install on this device").click();
  await expect(page.getByRole("dialog", { name: "Install the app" })).toContainText("Home screen");
});

for (const failureFlag of ["isDown", "isUnresponsive", "servesTunnelError"]) {
  test(`with the proxy flag ${failureFlag}, the cache is readable, and a queued message is sent once after a reload`, async ({
    chat,
    page,
    faultProxy,
    client,
    upstream,
  }) => {
    const unopenedAnswer = await client.sendAndWait("Never opened here");
    void upstream.enqueueResponse({ text: "**Kept**\n\n```python\nimport os\n```" });
    await chat.open();
    await waitUntilCached(page);
    await chat.sendAndWait("Read me later");
    const path = new URL(page.url()).pathname;
    await expect(chat.answers.locator("pre span span").first()).toBeVisible();
    await expect
      .poll(() => page.evaluate(async (path) => (await caches.match(path.replace("/c/", "/copies/")))?.text(), path))
      .toContain("completed");

    faultProxy[failureFlag] = true;
    faultProxy.dropConnections();
    await chat.open(path);
    await expect(page.getByText(/^Offline copy from \d/)).toBeVisible();
    await expect(chat.answers.locator("strong")).toHaveText("Kept");
    await expect(chat.answers.locator("pre span span").first()).toBeVisible();
    await chat.send("From the tunnel");
    await chat.open(path);
    await expect(chat.prompts).toHaveText(["Read me later", "From the tunnelPending"]);
    await chat.clickNavigationLink(/Never opened here/);
    await expect(page.getByText("This device has no copy")).toBeVisible();
    await chat.open();
    await chat.modelButton.click();
    await chat.selectModel("pocket", "Pocket 1");

    faultProxy[failureFlag] = false;
    faultProxy.dropConnections();
    await chat.open(path);
    await expect(chat.answers.last()).toContainText("You said: From the tunnel");
    await expect(page.getByText("Offline copy")).toBeHidden();
    expect(upstream.findCalls("From the tunnel")).toHaveLength(1);
    expect(await listCachedPaths(page)).not.toContain(getConversationPath(unopenedAnswer).replace("/c/", "/copies/"));
  });
}

for (const scenario of ["signing out", "signing out while reconnecting", "signing out offline", "being revoked"]) {
  test(`${scenario} clears local data`, async ({ chat, page, client, faultProxy }) => {
    const answer = await client.sendAndWait("Private");
    await chat.open(getConversationPath(answer));
    await chat.composer.fill("A private draft");
    await waitUntilCached(page, answer);
    if (scenario === "signing out") {
      await chat.open("/settings");
      await chat.getButton("Sign out").click();
    } else if (scenario === "signing out while reconnecting") {
      await chat.open("/settings");
      // Delays `unregister` by 1,500 ms and triggers a reconnection. The redirect after its 401 must not interrupt the
      // deletion of local data.
      await page.evaluate(() => {
        const { unregister } = ServiceWorkerRegistration.prototype;
        ServiceWorkerRegistration.prototype.unregister = async function () {
          dispatchEvent(new Event("online"));
          await new Promise((resolve) => setTimeout(resolve, 1500));
          return unregister.call(this);
        };
      });
      await chat.getButton("Sign out").click();
    } else if (scenario === "signing out offline") {
      await chat.open("/settings");
      faultProxy.servesTunnelError = true;
      faultProxy.dropConnections();
      await chat.getButton("Sign out").click();
      await expect(page.getByText("The endpoint is offline")).toBeVisible();
      expect(await page.evaluate(() => caches.keys())).toEqual([]);
      faultProxy.servesTunnelError = false;
      await page.reload();
    } else {
      const { id } = (await client.fetchJson("/api/security")).devices.find(({ current }) => !current);
      await client.fetchJson(`/api/security/devices/${id}`, { method: "DELETE" });
    }
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await page.goto("/");
    await expect(page).toHaveURL(/\/login$/);
    expect((await listCachedPaths(page)).filter((path) => !/^\/(_next|icons)/.test(path))).toEqual([]);
    expect(await readDeviceStorage(page)).not.toMatch(/private|workspace|\/c\//i);
  });
}

test("a conversation deleted on another device is removed from the cache", async ({ chat, page, client }) => {
  const answer = await client.sendAndWait("Short-lived");
  await chat.open(getConversationPath(answer));
  await waitUntilCached(page, answer);
  await page.goto("about:blank");
  await client.fetchJson(`/api/conversations/${answer.request.conversationId}`, { method: "DELETE" });
  await chat.open();
  await expect
    .poll(async () => (await listCachedPaths(page)).filter((path) => path.startsWith("/copies")))
    .toEqual(["/copies/list"]);
});

test("after the app is killed, it reopens on the message being read", async ({ chat, page, context, server }) => {
  const longConversation = seedConversation(
    server,
    "Long",
    createSequence(200, (index) => `Message ${index}.`),
  );
  await chat.open(getConversationPath(longConversation));
  await waitUntilCached(page, longConversation);
  await chat.messages.press("Home");
  await expect(page.getByText("Message 1.")).toBeInViewport();
  await chat.setDocumentHidden(true);
  const { start_url } = await (await page.request.get("/manifest.webmanifest")).json();
  await page.close();

  const reopenedChat = createChatPage(await context.newPage());
  await reopenedChat.open(start_url);
  await expect(reopenedChat.page.getByText("Message 1.")).toBeInViewport();
  await expect(reopenedChat.page).toHaveURL(getConversationPath(longConversation));
});

/**
 * Copies the current build to `releaseDirectory` with a new build ID and new script names, to simulate a deploy.
 * Returns its start command.
 */
function createNextRelease(releaseDirectory) {
  for (const name of ["bin", "dist", "drizzle", "public", "package.json", ".next"])
    cpSync(join(ROOT_DIRECTORY, name), join(releaseDirectory, name), {
      recursive: true,
      filter: (path) => !/\.(br|gz|map)$|\.next\/(cache|dev)/.test(path),
    });
  symlinkSync(join(ROOT_DIRECTORY, "node_modules"), join(releaseDirectory, "node_modules"));
  const buildDirectory = join(releaseDirectory, ".next");
  const scriptNames = readdirSync(join(buildDirectory, "static/chunks")).filter((name) => name.endsWith(".js"));
  const namePattern = new RegExp(
    [readFileSync(join(buildDirectory, "BUILD_ID"), "utf8"), ...scriptNames.map((name) => name.slice(0, -3))].join("|"),
    "g",
  );
  const replaceBuildNames = (text) =>
    text.replace(namePattern, (name) => `${name.slice(0, -1)}${name.endsWith("a") ? "b" : "a"}`);
  for (const name of readdirSync(buildDirectory, { recursive: true }).filter((path) =>
    /\.(js|json)$|BUILD_ID/.test(path),
  ))
    writeFileSync(join(buildDirectory, name), replaceBuildNames(readFileSync(join(buildDirectory, name), "utf8")));
  for (const name of scriptNames)
    renameSync(
      join(buildDirectory, "static/chunks", name),
      join(buildDirectory, "static/chunks", replaceBuildNames(name)),
    );
  return [process.execPath, join(releaseDirectory, "bin/spchat.js")];
}

for (const serviceWorkers of ["allow", "block"]) {
  test.describe(() => {
    test.use({ serviceWorkers });
    test(`an open app reloads after a deploy and keeps each draft in its conversation (workers: ${serviceWorkers})`, async ({
      chat,
      page,
      server,
      client,
      pageErrors,
    }) => {
      const [firstAnswer] = [await client.sendAndWait("First chat"), await client.sendAndWait("Second chat")];
      await chat.open(getConversationPath(firstAnswer));
      if (serviceWorkers === "allow") await waitUntilCached(page, firstAnswer);
      await chat.composer.fill("Half a thought");
      await chat.clickNavigationLink(/Second chat/);
      const getFirstScriptUrl = () =>
        page.evaluate(() => document.querySelector("script[src]").src).catch(() => initialScriptUrl);
      const initialScriptUrl = await getFirstScriptUrl();

      server.command = createNextRelease(join(server.homeDirectory, "next"));
      await server.restart("SIGTERM");
      await expect.poll(getFirstScriptUrl).not.toBe(initialScriptUrl);
      await expect(chat.prompts).toHaveText("Second chat");
      await expect(chat.composer).toHaveValue("");
      await chat.clickNavigationLink(/First chat/);
      await expect(chat.composer).toHaveValue("Half a thought");
      await chat.getButton("Send").click();
      await expect(chat.answers.last()).toContainText("You said: Half a thought");
      await page.reload();
      await expect(chat.prompts).toHaveText(["First chat", "Half a thought"]);
      await expect(chat.composer).toHaveValue("");
      await chat.open();
      expect(await getFirstScriptUrl()).not.toBe(initialScriptUrl);
      // Ignores "Refused to execute script" errors, because the page may request the previous build's deleted scripts
      // until it reloads.
      pageErrors.splice(0, Infinity, ...pageErrors.filter((error) => !/^Refused to execute script/.test(error)));
    });
  });
}

test("an open page resynchronizes after a backup is restored", async ({ chat, server, client }) => {
  const firstAnswer = await client.sendAndWait("Backed up");
  const backupPath = await server.backUp();
  await client.sendFollowUp(firstAnswer, "Written later");
  await chat.open(getConversationPath(firstAnswer));
  await expect(chat.prompts).toHaveCount(2);
  await server.stop();

  await server.runCli(["restore", backupPath]);

  await server.start();
  await expect(chat.prompts).toHaveText(["Backed up"]);
});

test("a draft persists through the loss of the data directory, a restore and a new sign-in", async ({
  chat,
  page,
  server,
}) => {
  await chat.open();
  const backupPath = await server.backUp();
  await server.stop();
  rmSync(server.dataDir, { recursive: true });
  await chat.composer.fill("Typed while it was down");

  await server.runCli(["restore", backupPath]);
  await server.start();
  await page.getByLabel("Password").fill(PASSWORD);
  await chat.getButton("Sign in").click();
  await expect(chat.composer).toHaveValue("Typed while it was down");
});

test("options, a deletion and a partial answer persist when the app closes offline, and a rejected message returns to its conversation's draft", async ({
  chat,
  page,
  faultProxy,
  client,
  upstream,
  server,
}) => {
  const [retainedAnswer, deletedAnswer] = [await client.sendAndWait("Kept"), await client.sendAndWait("Doomed")];
  const runningCall = upstream.enqueueResponse({ text: "The first half", pauseAt: "text" });
  await chat.open(getConversationPath(retainedAnswer));
  await waitUntilCached(page, retainedAnswer);
  await chat.clickNavigationLink("Doomed");
  await chat.clickNavigationLink("New conversation");
  await chat.send("Slow");
  await expect(chat.answers).toContainText("The first half");
  const slowPath = new URL(page.url()).pathname;
  await chat.setDocumentHidden(true);
  await expect
    .poll(() => page.evaluate(async (path) => (await caches.match(path.replace("/c/", "/copies/")))?.text(), slowPath))
    .toContain("The first half");
  await chat.setDocumentHidden(false);
  (await runningCall).release();

  await chat.clickNavigationLink("Kept");
  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await chat.selectMenuItem(chat.getButton("Attach and options"), "Options");
  await page.getByRole("slider", { name: "Temperature" }).fill("0.4");
  await chat.getButton("Save options").click();
  await chat.send("Too dear");
  await chat.selectMenuItem(chat.getButton("Attach and options"), "Options");
  await expect(page.getByRole("slider", { name: "Temperature" })).toHaveValue("0.4");
  await chat.getButton("Save options").click();
  await chat.openConversationList();
  await chat.selectMenuItem(chat.getButton("Actions for Doomed"), "Delete");
  await page.goto("about:blank");

  await client.updateSettings({ dailyCapUsd: 0 });
  faultProxy.isDown = false;
  await chat.open("/usage");
  await expect
    .poll(async () => (await client.getConversation(retainedAnswer)).conversation.options)
    .toEqual({ temperature: 0.4 });
  await expect
    .poll(() => server.runSql("select id from conversations where deleted_at is not null"))
    .toEqual([{ id: deletedAnswer.request.conversationId }]);
  await chat.clickNavigationLink("Kept");
  await expect(chat.composer).toHaveValue("Too dear");
});
