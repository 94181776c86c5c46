import { generateSync } from "otplib";
import { formatUsd } from "@/protocol/format";
import { MODELS } from "../simulator/catalog";
import { PASSWORD } from "../support/app-server";
import { readDeviceStorage } from "./device-storage";
import { getCenterPoint, expect, getConversationPath, test } from "./fixtures";

test("the usage page shows the total cost, supports touch on its chart, and links to the conversation", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  await client.sendAndWait("Dear one", { model: MODELS.sage });
  await chat.open("/usage");
  const totalCost = formatUsd(upstream.getBilledUsd());
  await expect(page.getByRole("main")).toContainText(`Total cost${totalCost}`);
  const chart = page.getByRole("slider", { name: "Cost by day" });
  await page.touchscreen.tap(35, (await getCenterPoint(chart)).y);
  await expect(chart).toHaveAttribute("aria-valuetext", /: \$0$/);
  await chart.press("End");
  await expect(chart).toHaveAttribute("aria-valuetext", new RegExp(`: \\${totalCost}$`));
  await page.getByRole("radio", { name: "Conversation" }).check({ force: true });
  await page.getByRole("link", { name: /Dear one/ }).click();
  await expect(chat.answers).toContainText("You said: Dear one");
});

test("a budget warns at 80%, then rejects a message, preserves the draft and links to its setting", async ({
  chat,
  page,
  upstream,
  client,
}) => {
  await client.updateSettings({ defaultModelId: MODELS.sage });
  const setDailyBudget = async (amount) => {
    await page.getByRole("textbox", { name: "Cap for each day" }).fill(amount);
    await page.keyboard.press("Enter");
    await expect(page.getByText("Budget saved.")).toBeVisible();
  };
  await chat.open("/settings");
  await setDailyBudget("0,10");
  await chat.clickNavigationLink("New conversation");
  void upstream.enqueueResponse({ text: "word".repeat(5600), charactersPerDelta: 9000 });
  // A stale workspace response that arrives after the spending event must not overwrite the newer total.
  let staleResponse;
  await page.route(
    "**/api/workspace",
    async (route) => {
      const response = await route.fetch();
      await chat.answers.getByText("$0.084").waitFor();
      staleResponse = route.fulfill({ response });
    },
    { times: 1 },
  );
  await chat.sendAndWait("Long");
  await expect.poll(() => staleResponse !== undefined).toBe(true);
  await page.waitForTimeout(300);
  await expect(page.getByText("84% of today's budget is spent.")).toBeVisible();
  await chat.send("One more");
  await expect(chat.composer).toHaveValue("One more");
  await page.getByRole("link", { name: "Change the budget" }).click();
  await expect(page.getByText("Budget saved.")).toBeHidden({ timeout: 7000 });
  await setDailyBudget("");
  await page.goBack();
  await chat.getButton("Send").click();
  await expect(chat.answers.last()).toContainText("You said: One more");
});

test("the divider and the context meter show the model's context and the cost of the next request", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  await client.updateSettings({ historyCapTokens: 16_000 });
  upstream.createDefaultResponse = () => ({ text: "Noted." });
  let answer = await client.sendAndWait("Start", { model: MODELS.sage });
  for (let index = 0; index < 3; index++)
    answer = await client.sendFollowUp(answer, `Turn ${index} ${"word ".repeat(5200)}`);
  await chat.open(getConversationPath(answer));
  await chat.composer.fill("word ".repeat(6000));
  await expect(chat.modelButton).toContainText(/~\$0\.0\d+ to send/);
  await chat.getButton("What the model will see").click();
  await expect(page.getByRole("dialog")).toContainText(
    /Recent messages[\d,]+ tokensRecalled messages.*Your draft.*Sent as a summary6 messages.*A summary of/s,
  );
  await chat.getButton("Close").click();
  await expect(chat.getButton("Above: 6 messages sent as a summary")).toBeAttached();
});

test("options, instructions and a note saved from a message are included in the model request", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open("/settings");
  await page.getByRole("textbox", { name: "Instructions for every conversation" }).fill("Be brief.");
  await chat.clickNavigationLink("New conversation");
  await chat.selectMenuItem(chat.getButton("Attach and options"), "Options");
  await page.getByRole("slider", { name: "Temperature" }).fill("0.4");
  await expect(page.getByRole("radiogroup", { name: "Reasoning effort" })).toHaveCount(0);
  await chat.getButton("Save options").click();
  await chat.sendAndWait("I keep bees");
  await chat.selectMenuItem(chat.getButton("More actions", chat.answers), "Save to memory");
  await chat.getButton("Save note").click();
  await expect(page.getByText("Saved to memory.")).toBeVisible();
  await chat.sendAndWait("Again");
  expect(upstream.calls[1].body).toMatchObject({
    temperature: 0.4,
    messages: { 0: { content: expect.stringMatching(/\nBe brief\.[^]*I keep bees/) } },
  });
});

test("one-time codes are enabled with a QR code and required at sign-in", async ({ chat, page, context }) => {
  await chat.open("/settings");
  await chat.getButton("Turn on one-time codes").click();
  await page.getByLabel("Current password").fill(PASSWORD);
  await chat.getButton("Continue").click();
  await expect(page.getByRole("img", { name: /QR code/ })).toBeVisible();
  const secret = (await page.locator("code").textContent()).replaceAll(" ", "");
  await page.getByLabel("Six-digit code").fill(generateSync({ secret }));
  await chat.getButton("Turn on").click();
  await expect(page.getByText("not shown again")).toBeVisible();
  const [recoveryCode] = (await page.locator("code").textContent()).split("\n");

  await page.goto("about:blank");
  await context.clearCookies();
  await page.goto("/login");
  await page.getByLabel("Password").fill(PASSWORD);
  await chat.getButton("Sign in").click();
  await page.getByLabel("Code").fill(recoveryCode);
  await chat.getButton("Sign in").click();
  await expect(chat.composer).toBeVisible();
});

test("a revoked device deletes its drafts, and a device with an expired session sends its message after sign-in", async ({
  chat,
  page,
  context,
  createDevice,
}) => {
  const secondDevice = await createDevice();
  await secondDevice.open();
  await secondDevice.composer.fill("Private");
  await chat.open("/settings");
  await page.getByRole("region", { name: "Signed-in devices" }).getByRole("button", { name: "Revoke" }).first().click();
  await expect(secondDevice.page).toHaveURL(/login/);
  expect(await readDeviceStorage(secondDevice.page)).not.toContain("Private");

  await chat.open();
  await chat.composer.fill("Still mine");
  const unauthenticatedResponse = { status: 401, json: { error: { code: "UNAUTHENTICATED", message: "Sign in." } } };
  await page.route(
    "**/api/chat",
    (route) => context.clearCookies().then(() => route.fulfill(unauthenticatedResponse)),
    { times: 1 },
  );
  await chat.getButton("Send").click();
  await page.getByLabel("Password").fill(PASSWORD);
  await chat.getButton("Sign in").click();
  await expect(chat.answers).toContainText("You said: Still mine");
});

test("input in Settings persists after a failed request, a reload, Back and an accidental dismissal", async ({
  chat,
  page,
  upstream,
}) => {
  const instructions = page.getByRole("textbox", { name: "Instructions for every conversation" });
  await chat.open();
  await chat.clickNavigationLink("Settings");
  await page.route("**/api/settings", (route) => route.abort());
  await instructions.fill("Be brief.");
  await instructions.blur();
  await expect(page.getByText("These instructions are not saved yet.")).toBeVisible();
  await page.unroute("**/api/settings");
  await page.reload();
  await expect(instructions).toHaveValue("Be brief.");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByText("Instructions saved.")).toBeVisible();

  await chat.getButton("Add a note").click();
  await page.getByRole("textbox", { name: "Note", exact: true }).fill("I keep bees");
  await page.keyboard.press("Escape");
  await expect(page.getByText("Saved to memory.")).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();

  await page.getByRole("textbox", { name: "Cap for each day" }).fill("2");
  await page.goBack();
  await expect(page.getByText("Budget saved.")).toBeVisible();
  await chat.sendAndWait("Hello");
  expect(upstream.calls[0].body.messages[0].content).toMatch(/\nBe brief\.[^]*I keep bees/);
});

test("the usage page fits 320 px and restores its filters after navigating back", async ({ chat, page, client }) => {
  await client.sendAndWait("Bees");
  await page.setViewportSize({ width: 320, height: 568 });
  await chat.open("/usage");
  await page.getByText("Today", { exact: true }).click();
  await page.getByText("Conversation", { exact: true }).click();
  const breakdownControl = page.getByRole("radiogroup", { name: "Break down by" });
  expect(await breakdownControl.evaluate((group) => group.scrollWidth - group.clientWidth)).toBe(0);
  await page.getByRole("main").getByRole("link", { name: /Bees/ }).click();
  await page.goBack();
  await expect(page.getByRole("radio", { name: "Today" })).toBeChecked();
  await expect(page.getByRole("radio", { name: "Conversation" })).toBeChecked();
});
