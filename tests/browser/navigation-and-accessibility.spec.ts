import AxeBuilder from "@axe-core/playwright";
import { MODELS } from "../simulator/catalog";
import { createDemoResponse } from "../simulator/demo-responses";
import { seedConversation } from "../support/seed";
import { expect, getConversationPath, test } from "./fixtures";

test("Back closes sheets one at a time, and then leaves the page", async ({ chat, page, client }) => {
  const path = getConversationPath(await client.sendAndWait("Somewhere"));
  await chat.open();
  await chat.clickNavigationLink(/Somewhere/);
  await chat.modelButton.click();
  await chat.getButton("About Pocket 1").click();
  await expect(chat.getButton("Use this model")).toBeVisible();
  await expect.poll(() => page.evaluate(() => history.state.overlay)).toBe(true);
  await page.evaluate(() => history.back());
  await expect(page.getByRole("grid")).toBeVisible();
  await page.evaluate(() => history.back());
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page).toHaveURL(path);
  await page.goBack();
  await expect(page.getByText("Pick a model and ask something")).toBeVisible();
});

for (const [description, performAction] of [
  ["a sheet closes", () => document.querySelector("[role=dialog][data-open] [aria-label=Close]").click()],
  ["Back is pressed", () => history.back()],
]) {
  test(`a revoked device loads a slow sign-in page even if ${description} meanwhile`, async ({
    chat,
    page,
    client,
  }) => {
    await chat.open(getConversationPath(await client.sendAndWait("Private")));
    await chat.getButton("Inspect").click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await expect.poll(() => page.evaluate(() => history.state.overlay)).toBe(true);
    // Blocks all API routes except the event stream, so that the revocation is delivered only once, as on an idle page.
    await page.route(/\/api\/(?!events)/, (route) => route.abort());
    // The first request for /login never completes. The page waits for it through "/cue", because Playwright cannot
    // evaluate code in a page that is navigating.
    const loginRequestPromise = new Promise((resolve) => void page.route(/\/login/, resolve, { times: 1 }));
    await page.route("**/cue", (route) => loginRequestPromise.then(() => route.fulfill()));
    await page.evaluate(`void fetch("/cue").then(${performAction})`);
    const { id } = (await client.fetchJson("/api/security")).devices.find(({ current }) => !current);
    await client.fetchJson(`/api/security/devices/${id}`, { method: "DELETE" });
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  });
}

test("a swipe opens and closes the drawer, and pull-to-refresh reloads its list", async ({ chat, page, server }) => {
  // The event stream is blocked, so only a refresh can load the new conversation.
  await page.route("**/api/events", () => {});
  await chat.open();
  await chat.performTouchDrag({ x: 60, y: 150 }, { x: 150 });
  await expect(page.getByText("the conversation is kept here")).toBeInViewport({ ratio: 1 });

  seedConversation(server, "Unannounced", ["Q", "A"]);
  await chat.performTouchDrag({ x: 150, y: 300 }, { y: 160 });
  await expect(chat.conversationList).toContainText("Unannounced");
  await chat.performTouchDrag({ x: 280, y: 500 }, { x: -250 });
  await expect(chat.conversationList).toBeHidden();
});

test("⌘K finds conversations, models and commands, and the shortcuts work and are listed @desktop", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  await client.sendAndWait("About walruses");
  await chat.open();
  const runPaletteCommand = async (query, expectedText) => {
    await page.keyboard.press("ControlOrMeta+k");
    await expect(page.getByRole("combobox", { name: "Search", exact: true })).toBeFocused();
    await page.keyboard.type(query);
    await expect(page.getByRole("option", { selected: true })).toContainText(expectedText);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("listbox")).toBeHidden();
  };
  await runPaletteCommand("walrus", "About walruses");
  await expect(chat.answers).toHaveCount(1);
  await runPaletteCommand("horizon pro", "Horizon Pro");
  await expect(chat.modelButton).toContainText(MODELS.horizon);
  await runPaletteCommand("shortc", "Keyboard shortcuts");
  await expect(page.getByRole("dialog")).toContainText(/Find in conversation(⌘|Ctrl )F/);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();

  await page.keyboard.press("Shift+Escape");
  await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("textbox", { name: "Edited message" })).toBeFocused();
  await page.keyboard.type(" again\n");
  await expect(chat.answers).toContainText("You said: About walruses again");
  await chat.getButton("Regenerate").press("Enter");
  await expect(page.getByRole("menu")).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect.poll(() => upstream.findCalls("About walruses again")).toHaveLength(2);
  await page.keyboard.press("ControlOrMeta+Shift+o");
  await expect(page).toHaveURL(/\/$/);
});

test("a screen reader announces the end of an answer but not its streamed text", async ({ chat, page, upstream }) => {
  await chat.open();
  const pendingCall = upstream.enqueueResponse({ text: "Quietly", pauseAt: "text" });
  await chat.send("Hi");
  await expect(chat.answers).toContainText("Quietly");
  expect(await chat.answers.evaluate((answer) => answer.closest("[aria-live], [role=log], [role=status]"))).toBeNull();
  (await pendingCall).release();
  await expect(page.getByRole("status").filter({ hasText: "Swift 2" })).toHaveText("Swift 2 finished answering.");
});

/** Returns the HTML of the visible buttons and links outside paragraphs whose width or height is less than 44 px. */
const listSmallTargets = (page) =>
  page
    .locator("button:not([data-small-target]), a, [role=menuitem], [role=option]")
    .evaluateAll((targets) =>
      targets
        .filter(
          (target) =>
            target.checkVisibility({ visibilityProperty: true }) &&
            !target.closest("p") &&
            Math.min(target.offsetWidth, target.offsetHeight) < 44,
        )
        .map((target) => target.outerHTML.slice(0, 120)),
    );

for (const [colorScheme, device] of [
  ["dark", "@phone"],
  ["light", "@desktop"],
]) {
  test(`every screen passes axe, has 44 px targets and has no animations under reduced motion, ${colorScheme} ${device}`, async ({
    chat,
    page,
    client,
    upstream,
    context,
  }) => {
    test.slow();
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const assertAccessible = async (screenName) => {
      expect(
        (await new AxeBuilder({ page }).analyze()).violations.map(({ id, nodes }) => [
          id,
          nodes.map(({ html }) => html),
        ]),
        screenName,
      ).toEqual([]);
      expect(await listSmallTargets(page), screenName).toEqual([]);
      expect(await page.evaluate(() => document.getAnimations().length), screenName).toBe(0);
    };
    const assertSheetAccessible = async (screenName, expectedText) => {
      await expect(page.getByRole("dialog").or(page.getByRole("menu")).last()).toContainText(expectedText);
      await assertAccessible(screenName);
      await page.keyboard.press("Escape");
      await expect(page.getByRole("dialog").or(page.getByRole("menu"))).toHaveCount(0);
    };
    upstream.createDefaultResponse = (prompt, body) => ({
      ...createDemoResponse(prompt, body),
      deltasPerSecond: Infinity,
    });
    await client.fetchJson("/api/models/marks", { method: "PATCH", body: { modelId: MODELS.sage, favorite: true } });
    const secondAnswer = await client.sendFollowUp(
      await client.sendAndWait("Backups", { model: MODELS.sage }),
      "Bonds",
    );
    await client.regenerate(secondAnswer);

    await chat.open();
    await assertAccessible("empty");
    await chat.open(getConversationPath(secondAnswer));
    await expect(page.locator(".katex").first()).toBeVisible();
    await assertAccessible("thread");
    void upstream.enqueueResponse({ text: "Streaming", pauseAt: "text" });
    await chat.send("More");
    await expect(chat.answers.last()).toContainText("Streaming");
    await assertAccessible("streaming");
    await chat.getButton("Stop").click();
    await chat.sendAndWait("fail no-credits");
    await assertAccessible("failed");
    await chat.modelButton.click();
    await chat.getButton("Sort and filter").click();
    await assertSheetAccessible("models", "Favorites");
    await chat.getButton("Inspect", chat.answers.last()).click();
    await assertSheetAccessible("inspector", "Requested");
    await chat.getButton("Conversation actions").click();
    await assertSheetAccessible("menu", "Outline");
    await chat.selectMenuItem(chat.getButton("Conversation actions"), "Outline");
    await assertSheetAccessible("outline", "Bonds");
    await chat.openConversationList();
    await assertAccessible("list");
    await chat.getButton("Search").click();
    await page.getByRole("combobox", { name: "Search", exact: true }).fill("simulated");
    await assertSheetAccessible("search", "Another simulated");
    await chat.open("/settings");
    await expect(chat.getButton("Sign out")).toBeVisible();
    await assertAccessible("settings");
    await chat.getButton("Change password").click();
    await assertSheetAccessible("password", "Sign out other devices");
    await chat.open("/usage");
    await expect(page.getByText("Remaining")).toBeVisible();
    await assertAccessible("usage");
    await chat.open(getConversationPath(secondAnswer).replace("/c/", "/xray/chat/") + `/${secondAnswer.id}/timing`);
    await expect(chat.getButton("Replay on another model")).toBeVisible();
    await assertAccessible("x-ray");
    await chat.open(getConversationPath(secondAnswer));
    await page
      .locator("input[type=file]")
      .first()
      .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") });
    await expect(chat.getButton("Remove notes.txt")).toBeVisible();
    await chat.getButton("What the model will see").click();
    await assertSheetAccessible("context", "Recent messages");
    await chat.selectMenuItem(chat.getButton("Attach and options"), "Options");
    await assertSheetAccessible("options", "Temperature");
    await page.goto("about:blank");
    await context.clearCookies();
    await page.goto("/login");
    await assertAccessible("sign-in");
  });
}

test("a toast covers no buttons, with a tall composer or an open drawer", async ({ chat, page, client, upstream }) => {
  void upstream.enqueueResponse({ text: "Line\n\n".repeat(80) });
  const answer = await client.sendAndWait("Long");
  await chat.open(`/c/${answer.request.conversationId}`);
  await chat.composer.fill("A draft\n".repeat(5));
  await chat.selectMenuItem(chat.getButton("Conversation actions"), "Archive");
  const toast = page.getByText("Archived “Long”.");
  const expectToastNotToOverlap = (control) =>
    expect
      .poll(async () => {
        const [upperBounds, lowerBounds] = [await toast.boundingBox(), await control.boundingBox()].sort(
          (a, b) => a.y - b.y,
        );
        return lowerBounds.y - upperBounds.y - upperBounds.height;
      })
      .toBeGreaterThan(0);
  await page.mouse.move(200, 200);
  await page.mouse.wheel(0, -600);
  await expectToastNotToOverlap(chat.getButton("Jump to latest"));
  await expectToastNotToOverlap(chat.modelButton);
  await chat.openConversationList();
  await expectToastNotToOverlap(chat.getButton("Search"));
  await expectToastNotToOverlap(page.getByRole("link", { name: "Settings" }));
});
