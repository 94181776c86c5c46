import { generateSync } from "otplib";
import { PASSWORD } from "../support/app-server";
import { startPushService } from "../support/push-service";
import { expect, getConversationPath, test } from "./fixtures";

test("downloads open the share sheet, on a second tap if the first has expired", async ({ chat, page, client }) => {
  // Stubs `navigator.share`, because Chromium on Linux has no share sheet.
  await page.addInitScript(() => {
    window.sharedFiles = [];
    navigator.share = async ({ files: [file] }) => {
      if (window.isActivationExpired) throw new DOMException("No user activation", "NotAllowedError");
      window.sharedFiles.push([file.name, (await file.text()).slice(0, 2)]);
    };
  });
  const getSharedFiles = () => page.evaluate(() => window.sharedFiles);
  await chat.open(
    getConversationPath(await client.sendAndWait("Read it", { files: [await client.uploadFile("été.txt", "Hi")] })),
  );
  await page.getByRole("link", { name: /été.txt/ }).click();
  await expect.poll(getSharedFiles).toEqual([["été.txt", "Hi"]]);

  await chat.clickNavigationLink("Usage");
  await page.getByRole("link", { name: /CSV/ }).click();
  await expect.poll(async () => (await getSharedFiles())[1]?.[0]).toMatch(/^usage-.*csv$/);

  await chat.open("/settings");
  await page.evaluate(() => (window.isActivationExpired = true));
  await page.getByRole("link", { name: "Export everything" }).click();
  await expect(page.getByText(/\.zip is ready/)).toBeVisible();
  await page.evaluate(() => (window.isActivationExpired = false));
  await page.getByRole("link", { name: "Share" }).click();
  await expect.poll(getSharedFiles).toEqual([[expect.stringMatching(/\.zip$/), "PK"]]);
});

test("offline, Settings indicates which lists are unavailable and reports a failed export", async ({
  chat,
  page,
  faultProxy,
}) => {
  await page.route(/\/api\/(tokens|security|backups)$/, (route) => route.abort());
  await chat.open("/settings");
  await expect(page.getByRole("region", { name: "Passkeys" })).toBeVisible();
  faultProxy.isDown = true;
  faultProxy.dropConnections();
  for (const name of ["Agent tokens", "Passkeys", "Backup"])
    await expect(page.getByRole("region", { name })).toContainText("when the server is back");
  await page.getByRole("link", { name: "Export everything" }).click();
  await expect(page.getByText("Could not download the file. The server is out of reach.")).toBeVisible();
  faultProxy.isDown = false;
  const [download] = await Promise.all([page.waitForEvent("download"), chat.getButton("Retry").click()]);
  expect(download.suggestedFilename()).toMatch(/\.zip$/);
});

test("a new password can be revealed, and only a button closes the recovery codes", async ({ chat, page }) => {
  await page.setViewportSize({ width: 320, height: 640 });
  await chat.open("/settings");
  await chat.getButton("Change password").click();
  await expect(page.getByText("At least 15 characters")).toBeInViewport({ ratio: 1 });
  await chat.getButton("Show password").click();
  await expect(page.getByLabel("New password")).toHaveAttribute("type", "text");
  await chat.getButton("Close").click();
  await expect(page.getByRole("dialog")).toBeHidden();

  await chat.getButton("Turn on one-time codes").click();
  await page.getByLabel("Current password").fill(PASSWORD);
  await chat.getButton("Continue").click();
  const secret = (await page.locator("code").textContent()).replaceAll(" ", "");
  await page.getByLabel("Six-digit code").fill(generateSync({ secret }));
  await chat.getButton("Turn on").click();
  const heading = page.getByRole("heading", { name: "One-time codes" });
  await expect(page.getByText("not shown again")).toBeVisible();
  await page.touchscreen.tap(160, 5);
  await page.keyboard.press("Escape");
  await chat.performTouchDrag(await heading.boundingBox(), { y: 300 });
  await page.goBack();
  await page.goBack();
  await expect(page).toHaveURL(/settings$/);
  await expect(page.getByRole("dialog")).toHaveAttribute("data-open");
  await chat.getButton("Done").click();
  await expect(heading).toBeHidden();
});

test("the keyboard is detected when it resizes the layout viewport", async ({ chat, page }) => {
  await chat.open();
  await chat.composer.focus();
  await page.setViewportSize({ width: 390, height: 500 });
  await expect(page.locator("html")).toHaveAttribute("data-keyboard");
  await page.setViewportSize({ width: 390, height: 844 });
  await expect(page.locator("html")).not.toHaveAttribute("data-keyboard");
});

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("on resume, the app links to the unread answer, closes stale notifications and updates its badge", async ({
    chat,
    page,
    context,
    client,
  }) => {
    const pushService = await startPushService();
    await context.grantPermissions(["notifications"]);
    await page.addInitScript(() => {
      navigator.setAppBadge = async (count) => void (window.badgeCount = count);
    });
    await chat.open();
    await page.waitForFunction(() => window.badgeCount === 0);
    await chat.setDocumentHidden(true);
    await client.fetchJson("/api/push", { method: "PATCH", body: pushService.subscription });
    const path = getConversationPath(await client.sendAndWait("While away"));
    await expect.poll(() => pushService.receivedMessages.map(({ message }) => message.app_badge)).toEqual([1]);
    pushService.close();
    // Creates untagged notifications, as on iOS: two for the unread answer and one for an approval that is no longer
    // pending.
    await page.evaluate(
      async (paths) => {
        const registration = await navigator.serviceWorker.ready;
        for (const data of paths) await registration.showNotification("Notice", { data });
      },
      [path, path, "/xray"],
    );
    const listNotifications = () =>
      page.evaluate(async () =>
        (await (await navigator.serviceWorker.ready).getNotifications()).map(({ data }) => data),
      );

    await chat.setDocumentHidden(false);
    await expect(page.getByText("Answered: While away")).toBeVisible();
    await expect.poll(listNotifications).toEqual([path]);
    expect(await page.evaluate(() => window.badgeCount)).toBe(1);
    await chat.getButton("Open").click();
    await expect(page).toHaveURL(path);
    await expect.poll(listNotifications).toEqual([]);
    expect(await page.evaluate(() => window.badgeCount)).toBe(0);

    await page.goto("about:blank");
    await client.sendAndWait("While closed");
    await chat.open();
    await expect(page.getByText("Answered: While closed")).toBeVisible();
  });
});
