import { PASSWORD } from "../support/app-server";
import { startPushService } from "../support/push-service";
import { readDeviceStorage } from "./device-storage";
import { createChatPage, expect, test } from "./fixtures";
import { addVirtualAuthenticator } from "./virtual-authenticator";

test.use({ serviceWorkers: "allow" });

const readAllLocalData = async (page) =>
  (await readDeviceStorage(page)) +
  (await page.evaluate(async () => {
    const cachedResponses = await (await caches.open("copies")).matchAll();
    return JSON.stringify(await Promise.all(cachedResponses.map((response) => response.text())));
  }));

test("a temporary conversation survives a reload and an app switch, is not stored locally, and is purged on exit, even offline", async ({
  chat,
  page,
  server,
  faultProxy,
  client,
}) => {
  await client.sendAndWait("Lasting words");
  await chat.open();
  await chat.getButton("Attach and options").click();
  await page.getByRole("menuitemcheckbox", { name: "Temporary conversation" }).click();
  await chat.sendAndWait("Passing words");
  await chat.setDocumentHidden(true);
  await chat.setDocumentHidden(false);
  await page.reload();
  await expect(chat.answers).toContainText("Passing words");
  await expect.poll(() => readAllLocalData(page)).toContain("Lasting");
  expect(await readAllLocalData(page)).not.toContain("Passing");

  await chat.clickNavigationLink("Settings");
  await chat.clickNavigationLink("Temporary conversation");
  await chat.composer.press("ArrowUp");
  await page.getByRole("textbox", { name: "Edited message" }).fill("Passing edit");
  await page.keyboard.press("Escape");
  await chat.composer.fill("Passing afterthought");
  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await chat.getButton("Erase").click();
  await chat.getButton("Erase for good").click();
  await expect(chat.answers).toHaveCount(0);
  expect(await readAllLocalData(page)).not.toContain("Passing");
  await page.goto("about:blank");
  faultProxy.isDown = false;
  await chat.open();
  await expect.poll(() => server.runSql("select title from conversations")).toEqual([{ title: "Lasting words" }]);
});

test("a subscribed device receives a push only for an unseen answer, and the list marks that answer unread", async ({
  chat,
  page,
  context,
  upstream,
}) => {
  const pushService = await startPushService();
  // A headless browser cannot reach a push service, so `subscribe` returns the mock service's subscription.
  await context.addInitScript((subscription) => {
    const mockSubscription = { ...subscription, toJSON: () => subscription };
    PushManager.prototype.subscribe = async () => mockSubscription;
  }, pushService.subscription);
  await context.grantPermissions(["notifications"]);
  const cdp = await context.newCDPSession(page);
  const registrationPromise = new Promise((resolve) =>
    cdp.on(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations: [firstRegistration] }) => firstRegistration && resolve(firstRegistration),
    ),
  );
  await cdp.send("ServiceWorker.enable");
  await chat.open("/settings");
  await chat.getButton("On this device").click();
  await expect(chat.getButton("On this device")).toHaveAttribute("aria-pressed", "true");

  await chat.open();
  await chat.sendAndWait("Watched");
  await page.getByRole("link", { name: "New conversation" }).click();
  const pendingCall = upstream.enqueueResponse({ text: "Slow", pauseAt: "text" });
  await chat.send("Unwatched");
  await expect(chat.answers).toContainText("Slow");
  const path = new URL(page.url()).pathname;
  await page.getByRole("link", { name: "New conversation" }).click();
  await chat.setDocumentHidden(true);
  (await pendingCall).release();
  await expect.poll(() => pushService.receivedMessages.map(({ tag }) => tag)).toEqual([path]);

  const { registrationId, scopeURL: origin } = await registrationPromise;
  await cdp.send("ServiceWorker.deliverPushMessage", {
    origin,
    registrationId,
    data: JSON.stringify(pushService.receivedMessages[0].message),
  });
  const listNotifications = () =>
    page.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title, body }) => [title, body]),
    );
  await expect.poll(listNotifications).toEqual([["Answer ready", "Swift 2"]]);

  await chat.setDocumentHidden(false);
  await chat.openConversationList();
  await expect(chat.conversationList.getByRole("link", { name: /Unread answer/ })).toHaveText([/Unwatched/]);
  await page.keyboard.press("Escape");
  await context.serviceWorkers()[0].evaluate(async () => {
    const [notification] = await self.registration.getNotifications();
    self.dispatchEvent(
      Object.assign(new Event("notificationclick"), { notification, waitUntil: (promise) => promise.catch(() => {}) }),
    );
  });
  await expect(page).toHaveURL(path);
  await chat.clickNavigationLink(/Watched/);
  await chat.openConversationList();
  await expect(chat.conversationList.getByRole("img", { name: "Unread answer" })).toHaveCount(0);
  pushService.close();
});

test("a passkey can be added, renamed, used and removed, and the password still works", async ({ createDevice }) => {
  const { page, getButton } = await createDevice();
  const { cdp, authenticatorId } = await addVirtualAuthenticator(page);
  const addPasskey = async (password) => {
    await page.getByLabel("Current password").fill(password);
    await getButton("Add passkey").click();
  };
  await createChatPage(page).open("/settings");
  await getButton("Add a passkey").click();
  await page.getByLabel("Name", { exact: true }).fill("Phone");
  await addPasskey("not the password");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/password/);
  await addPasskey(PASSWORD);
  await getButton("Rename Phone").click();
  await page.getByLabel("Name", { exact: true }).fill("Old phone");
  await getButton("Save name").click();
  await expect(getButton("Remove Old phone")).toBeVisible();

  await getButton("Sign out").click();
  await cdp.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified: false });
  await getButton("Use a passkey").click();
  await expect(page.getByText("No passkey was given")).toBeVisible();
  await cdp.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified: true });
  await getButton("Use a passkey").click();
  await expect(page).not.toHaveURL(/login/);

  await createChatPage(page).open("/settings");
  await getButton("Remove Old phone").click();
  await getButton("Remove passkey").click();
  await expect(getButton("Remove Old phone")).toBeHidden();
  await getButton("Sign out").click();
  await page.getByLabel("Password").fill(PASSWORD);
  await expect(getButton("Use a passkey")).toBeHidden();
  await getButton("Sign in").click();
  await expect(page).not.toHaveURL(/login/);
});
