import { formatUsd } from "@/protocol/format";
import { MODELS } from "../simulator/catalog";
import { AppServer, PASSWORD } from "../support/app-server";
import { readDeviceStorage } from "./device-storage";
import { createChatPage, expect, getConversationPath, test } from "./fixtures";

test("a user signs in, selects a model, streams and stops answers, and sees them on another device @both", async ({
  page,
  upstream,
  createDevice,
}) => {
  const chat = createChatPage(page);
  await page.goto("/");
  await page.getByLabel("Password").fill("not the password");
  await chat.getButton("Sign in").click();
  await expect(page.getByText("That is not the password")).toBeVisible();
  await page.getByLabel("Password").fill(PASSWORD);
  await chat.getButton("Sign in").click();
  await expect(page.getByText("Pick a model and ask something")).toBeVisible();

  const firstCall = upstream.enqueueResponse({
    reasoning: "Weighing it up.",
    text: "Writers **append**",
    pauseAt: "text",
    remainingText: " to the log.",
  });
  await chat.send("Explain WAL mode");
  await chat.selectModel("sagge 4.5", "Sage 4.5");
  await expect(chat.modelButton).toContainText(`${MODELS.sage}`);
  await expect(chat.modelButton).toContainText("/ 200k$3·$15/M");
  await chat.getButton("Send").click();
  await expect(chat.answers.locator("strong")).toHaveText("append");
  await expect(chat.answers).toHaveAttribute("aria-busy", "true");
  (await firstCall).release();
  await expect(chat.answers).toHaveAttribute("aria-busy", "false");
  await expect(chat.answers).not.toContainText("Weighing it up.");

  upstream.costReportDelayMs = Infinity;
  const secondCall = upstream.enqueueResponse({ text: "Half of it", pauseAt: "text" });
  await chat.modelButton.click();
  await chat.selectModel("swift2", "Swift 2");
  await chat.send("And checkpoints?");
  await expect(chat.answers.last()).toContainText("Half of it");
  await chat.getButton("Stop").click();
  await expect(chat.answers.last()).toContainText(/~\$0\.0.*Half of it.*Stopped/s);
  expect((await (await secondCall).closed).aborted).toBe(true);
  upstream.costReportDelayMs = 0;

  const secondDevice = await createDevice();
  await secondDevice.open();
  await secondDevice.clickNavigationLink(/Explain WAL mode/);
  for (const device of [secondDevice, chat]) {
    await expect(device.answers.first()).toContainText(
      new RegExp(`Sage 4.5.*\\${formatUsd((await firstCall).usage.cost)}.*Writers append to the log.`, "s"),
    );
    await expect(device.answers.last()).toContainText(
      new RegExp(`Swift 2[^~]*\\${formatUsd((await secondCall).usage.cost)}`),
    );
    await expect(device.modelButton).toContainText(MODELS.swift);
  }
  await secondDevice.getButton(/^Reasoned for \d/).click();
  await expect(secondDevice.answers.first()).toContainText("Weighing it up.");
});

test("the setup URL printed to the console opens the password form", async ({ page, upstream }) => {
  const server = await (await AppServer.create(upstream)).start();
  try {
    await expect.poll(() => server.output).toContain("#setup=");
    await page.goto(`${server.url}/login`);
    await expect(page.getByText("one-time link")).toBeVisible();
    await page.goto(/http\S+#setup=\S+/.exec(server.output)[0]);
    await page.getByLabel("Password").fill(PASSWORD);
    await page.getByRole("button", { name: "Save password" }).click();
    await expect(createChatPage(page).composer).toBeVisible();
  } finally {
    await server.dispose();
  }
});

test("a second device receives the same stream and can stop the generation", async ({
  chat,
  createDevice,
  client,
  upstream,
}) => {
  const earlierAnswer = await client.sendAndWait("Shared");
  const secondDevice = await createDevice();
  await Promise.all([
    chat.open(getConversationPath(earlierAnswer)),
    secondDevice.open(getConversationPath(earlierAnswer)),
  ]);
  void upstream.enqueueResponse({ text: "Seen by both", pauseAt: "text" });
  await chat.send("Next");
  await expect(secondDevice.answers.last()).toContainText("Seen by both");
  await secondDevice.getButton("Stop").click();
  await expect(chat.answers.last()).toContainText("Stopped");
});

test("a failed answer shows its error, and Retry keeps it as a branch", async ({ chat, upstream }) => {
  await chat.open();
  void upstream.enqueueResponse({ text: "Part of it", streamFailure: "socket-reset" });
  await chat.sendAndWait("Flaky");
  await expect(chat.answers).toContainText(/Part of it.*connection to OpenRouter broke/s);
  await chat.getButton("Retry").click();
  await expect(chat.answers).toContainText("You said: Flaky");
  await chat.getButton("Branch 1").click();
  await expect(chat.answers).toContainText("Part of it");
});

test("one tap allows a model whose providers retain prompts", async ({ chat }) => {
  await chat.open();
  await chat.modelButton.click();
  await chat.selectModel("keeper", "Keeper 7B (free)");
  await chat.sendAndWait("Private");
  await chat.getButton("Allow and retry").click();
  await expect(chat.answers).toContainText("You said: Private");
});

test("the answers of a removed model remain and are labeled Unavailable", async ({ chat, client, upstream }) => {
  await chat.open(getConversationPath(await client.sendAndWait("Old")));
  upstream.catalog = upstream.catalog.filter(({ id }) => id !== MODELS.swift);
  await client.fetchJson("/api/models/sync", { method: "POST" });
  await expect(chat.modelButton).toContainText("Unavailable");
  await expect(chat.answers).toContainText(/Swift 2Unavailable.*You said: Old/s);
});

test("a conversation can be renamed, pinned, archived, and deleted with undo @both", async ({ chat, page, client }) => {
  await client.sendAndWait("Older one");
  await chat.open(getConversationPath(await client.sendAndWait("Newer one")));
  await chat.openConversationList();
  const runConversationAction = (title, action) => chat.selectMenuItem(chat.getButton(`Actions for ${title}`), action);
  const titles = chat.conversationList.locator("li bdi");

  await runConversationAction("Older one", "Rename");
  await page.getByRole("textbox", { name: "Title" }).fill("Kept <b>safe</b>");
  await page.keyboard.press("Enter");
  await runConversationAction("Kept <b>safe</b>", "Pin");
  await expect(titles).toHaveText(["Kept <b>safe</b>", "Newer one"]);
  await runConversationAction("Kept <b>safe</b>", "Archive");
  await expect(titles).toHaveText(["Newer one"]);
  await runConversationAction("Newer one", "Delete");
  await expect(titles).toHaveCount(0);
  await chat.getButton("Undo").last().click();
  await expect(page.getByText("You said: Newer one")).toBeAttached();
  await page.reload();
  await chat.openConversationList();
  await expect(titles).toHaveText(["Newer one"]);
  await chat.getButton("Archive").click();
  await expect(titles).toHaveText(["Kept <b>safe</b>"]);
});

test("the model browser is keyboard-operable, and a favorite appears on the new-conversation page @desktop", async ({
  chat,
  page,
}) => {
  await chat.open();
  await chat.modelButton.press("Enter");
  await expect(page.getByRole("combobox", { name: "Search models" })).toBeFocused();
  await expect(page.getByText("400", { exact: true })).toBeVisible();
  expect(await page.getByRole("row").count()).toBeLessThan(25);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("region", { name: "About Horizon Pro" })).toContainText("Above 200k input$2.50·$15");
  await chat.getButton("Favorite").click();
  await page.getByRole("combobox", { name: "Search models" }).press("Enter");
  await expect(chat.modelButton).toContainText(MODELS.horizon);
  await expect(chat.composer).toBeFocused();
  await page.reload();
  await expect(chat.getButton(/^Horizon Pro/)).toBeVisible();
});

test("signing out deletes the drafts on this device", async ({ chat, page }) => {
  await chat.open();
  await chat.composer.fill("A private thought");
  await chat.clickNavigationLink("Settings");
  await page.getByRole("radio", { name: "Light" }).check({ force: true });
  await chat.getButton("Sign out").click();
  await expect(page).toHaveURL(/\/login/);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "light");
  expect(await readDeviceStorage(page)).not.toContain("private");
});
