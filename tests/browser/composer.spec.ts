import { DESKTOP_DEVICE } from "../../playwright.config";
import { MODELS } from "../simulator/catalog";
import { createChatPage, expect, getConversationPath, test } from "./fixtures";

/**
 * Composes text with an IME and confirms it with Enter. `eventOrder` ("chrome" or "safari") selects the event sequence.
 */
async function confirmComposition(page, eventOrder) {
  const cdp = await page.context().newCDPSession(page);
  const pressEnter = () =>
    cdp.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      key: "Enter",
      code: "Enter",
      windowsVirtualKeyCode: eventOrder === "safari" ? 229 : 13,
    });
  await cdp.send("Input.imeSetComposition", { text: "とうきょう", selectionStart: 5, selectionEnd: 5 });
  if (eventOrder === "chrome") await pressEnter();
  await cdp.send("Input.insertText", { text: "とうきょう" });
  if (eventOrder === "safari") await pressEnter();
}

for (const eventOrder of ["chrome", "safari"]) {
  test(`Enter that confirms an IME composition does not submit, in ${eventOrder}'s event order @desktop`, async ({
    chat,
    page,
    client,
    upstream,
  }) => {
    upstream.catalog[0].name = "とうきょう";
    await client.fetchJson("/api/models/sync", { method: "POST" });
    await chat.open(getConversationPath(await client.sendAndWait("Title")));
    await chat.composer.focus();
    await confirmComposition(page, eventOrder);
    await expect(chat.composer).toHaveValue("とうきょう");

    const fields = [
      [() => chat.modelButton.click(), page.getByRole("combobox", { name: "Search models" })],
      [
        () => chat.selectMenuItem(chat.getButton("Conversation actions"), "Rename"),
        page.getByRole("textbox", { name: "Title" }),
      ],
    ];
    for (const [openField, field] of fields) {
      await openField();
      await expect(field).toBeFocused();
      await confirmComposition(page, eventOrder);
      await expect(field).toHaveValue("とうきょう");
      await chat.getButton("Close").click();
      await expect(field).toBeHidden();
    }
    await expect(chat.modelButton).toContainText(MODELS.swift);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Title");
    expect(upstream.calls).toHaveLength(1);
  });
}

test("Enter inserts a newline on a phone, and sends on a laptop with a touch screen", async ({
  chat,
  createDevice,
}) => {
  const touchDesktopDevice = await createDevice({ ...DESKTOP_DEVICE, hasTouch: true });
  for (const device of [chat, touchDesktopDevice]) {
    await device.open();
    await device.composer.pressSequentially("one\ntwo");
  }
  await expect(chat.composer).toHaveValue("one\ntwo");
  await expect(chat.prompts).toHaveCount(0);
  await expect(touchDesktopDevice.prompts).toHaveText("one");
  await expect(touchDesktopDevice.composer).toHaveValue("two");
});

test("each conversation's draft and model persist across a reload until the draft is sent", async ({
  chat,
  page,
  client,
}) => {
  const firstAnswer = await client.sendAndWait("First", { model: MODELS.sage });
  await client.sendAndWait("Second", { model: MODELS.pocket });
  await chat.open(getConversationPath(firstAnswer));
  await chat.composer.fill("Draft for the first");
  await chat.clickNavigationLink(/Second/);
  await expect(chat.composer).toHaveValue("");
  await expect(chat.modelButton).toContainText(MODELS.pocket);
  await page.reload();
  await chat.clickNavigationLink(/First/);
  await expect(chat.composer).toHaveValue("Draft for the first");
  await expect(chat.modelButton).toContainText(MODELS.sage);
  await chat.getButton("Send").click();
  await expect(chat.answers.last()).toContainText("You said: Draft for the first");
  await chat.open(getConversationPath(firstAnswer));
  await expect(chat.composer).toHaveValue("");
});

test("text typed before hydration is preserved", async ({ chat, page }) => {
  const { promise: scriptsUnblockedPromise, resolve: unblockScripts } = Promise.withResolvers();
  await page.route("**/*.js", async (route) => {
    await scriptsUnblockedPromise;
    return route.continue();
  });
  await page.goto("/", { waitUntil: "commit" });
  await chat.composer.pressSequentially("Typed early");
  unblockScripts();
  await chat.getButton("Send").click();
  await expect(chat.answers).toContainText("You said: Typed early");
});

test("a rejected message is restored to the composer and the error is shown", async ({ chat, page }) => {
  await chat.open();
  await chat.modelButton.click();
  await chat.selectModel("pocket", "Pocket 1");
  const text = "word ".repeat(4000);
  await chat.send(text);
  await expect(page.getByText(/Pocket 1 holds 4,096/)).toBeVisible();
  await expect(chat.composer).toHaveValue(text);
  await expect(page).toHaveURL(/\/$/);
});

test("a double tap neither stops the new generation nor sends a duplicate request", async ({ chat, upstream }) => {
  await chat.open();
  await chat.modelButton.click();
  await chat.selectModel("keeper", "Keeper 7B (free)");
  await chat.composer.fill("Twice");
  await chat.getButton("Send").dblclick();
  await chat.getButton("Allow and retry").dblclick();
  await expect(chat.answers).toContainText("You said: Twice");
  expect(upstream.calls.filter(({ accepted }) => accepted)).toHaveLength(1);
});

test("two tabs share a draft @desktop", async ({ chat, context }) => {
  const secondTab = createChatPage(await context.newPage());
  await Promise.all([chat.open(), secondTab.open()]);
  await chat.composer.fill("Seen in both");
  await expect(secondTab.composer).toHaveValue("Seen in both");
});
