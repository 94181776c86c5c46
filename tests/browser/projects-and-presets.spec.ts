import { MODELS } from "../simulator/catalog";
import { expect, getConversationPath, test } from "./fixtures";

const getDialogField = (page, name) => page.getByRole("dialog").getByRole("textbox", { name, exact: true });
const getLastRequestJson = (upstream) => JSON.stringify(upstream.calls.at(-1).body);

async function saveFrenchPreset(chat, name) {
  await chat.selectMenuItem(chat.getButton("Attach and options"), "Options");
  await getDialogField(chat.page, "Instructions").fill("Answer in French.");
  await chat.getButton("Save as a preset").click();
  await getDialogField(chat.page, "Name").fill(name);
  await chat.getButton("Save preset").click();
}

test("a project can be configured, start a conversation and receive a moved conversation", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  await client.sendAndWait("A stray thought");
  await chat.open("/settings");
  await chat.getButton("New project").click();
  await getDialogField(page, "Name").fill("Thesis");
  await chat.getButton("Create project").click();
  await page.getByRole("textbox", { name: "The project's instructions" }).fill("Cite in APA.");
  await chat.getButton(/^Starts on/).click();
  await chat.selectModel("sage 4.5", "Sage 4.5");
  await page.locator("input[type=file]").setInputFiles(
    ["one", "two"].map((name) => ({
      name: `${name}.txt`,
      mimeType: "text/plain",
      buffer: Buffer.from(`Chapter ${name}`),
    })),
  );
  await expect(page.getByRole("region", { name: "Files" }).getByRole("link")).toHaveCount(2);
  await chat.getButton("New conversation here").click();
  await expect(chat.modelButton).toContainText(MODELS.sage);
  await chat.sendAndWait("Begin");
  expect(getLastRequestJson(upstream)).toMatch(/sage.*Cite in APA.*Chapter one.*Chapter two/);

  await chat.clickNavigationLink(/A stray thought/);
  await chat.selectMenuItem(chat.getButton("Conversation actions"), "Move to a project");
  await chat.getButton("Thesis").click();
  await chat.clickNavigationLink("Thesis");
  await expect(page.getByRole("list", { name: "In this project" }).getByRole("link")).toHaveText([/Begin/, /A stray/]);
});

test("retrying project creation after a lost response creates no duplicate", async ({ chat, page }) => {
  await chat.open("/settings");
  await page.route("**/api/projects", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await chat.getButton("New project").click();
  await getDialogField(page, "Name").fill("Thesis");
  await chat.getButton("Create project").click();
  await chat.getButton("Retry").click();
  await expect(page).toHaveURL(/\/p\//);
  await chat.openConversationList();
  await expect(chat.conversationList.getByRole("link", { name: "Thesis" })).toHaveCount(1);
});

test("options can be saved as a preset and loaded into another conversation from the model picker", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  await saveFrenchPreset(chat, "Translator");
  await chat.sendAndWait("First");
  await chat.open();
  await chat.modelButton.click();
  await chat.selectModel("pocket", "Pocket 1");
  await chat.selectMenuItem(chat.getButton("Attach and options"), "Options");
  await getDialogField(page, "Instructions").fill("My own rules.");
  await chat.getButton("Save options").click();
  await chat.sendAndWait("Second");
  expect(getLastRequestJson(upstream)).not.toContain("French");
  await chat.modelButton.click();
  await chat.getButton("Translator").click();
  await chat.sendAndWait("Third");
  expect(getLastRequestJson(upstream)).toMatch(/swift.*Answer in French/);
  await chat.getButton("Unload the preset Translator").click();
  await chat.sendAndWait("Fourth");
  expect(getLastRequestJson(upstream)).toContain("My own rules.");
  expect(getLastRequestJson(upstream)).not.toContain("French");
});

test("options sent with a message stay in effect until the conversation is fetched", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  const openOptions = () => chat.selectMenuItem(chat.getButton("Attach and options"), "Options");
  await openOptions();
  await chat.getButton("Save as a preset").click();
  await getDialogField(page, "Name").fill("Plain");
  await chat.getButton("Save preset").click();
  await openOptions();
  await getDialogField(page, "Instructions").fill("My own rules.");
  await chat.getButton("Save options").click();
  await page.route("**/api/conversations/*", () => {});
  const interceptedRoute = new Promise((resolve) => void page.route("**/api/chat", resolve, { times: 1 }));
  await chat.send("First");
  await openOptions();
  await expect(getDialogField(page, "Instructions")).toHaveValue("My own rules.");
  await chat.getButton("Save options").click();
  await (await interceptedRoute).continue();
  await expect(chat.answers).toContainText("You said: First");

  await chat.modelButton.click();
  await chat.getButton("Plain").click();
  await chat.getButton("Unload the preset Plain").click();
  await chat.sendAndWait("Second");
  expect(getLastRequestJson(upstream)).toMatch(/My own rules.*Second/);
});

test("a preset unloaded just after a send stays unloaded", async ({ chat, page, upstream, client }) => {
  await chat.open();
  await saveFrenchPreset(chat, "French");
  await chat.open(getConversationPath(await client.sendAndWait("First")));
  await expect(chat.answers).toContainText("You said: First");
  await chat.modelButton.click();
  await chat.getButton("French").click();

  await page.route("**/api/conversations/*", () => {});
  await chat.sendAndWait("Second");
  expect(getLastRequestJson(upstream)).toContain("French");
  await chat.getButton("Unload the preset French").click();
  await chat.sendAndWait("Third");
  expect(getLastRequestJson(upstream)).toContain("Third");
  expect(getLastRequestJson(upstream)).not.toContain("French");
});

test("a slash lists saved prompts, and other text that starts with a slash is sent unchanged @desktop", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  await chat.composer.fill("/");
  await page.getByRole("option", { name: "Save a new prompt…" }).click();
  await getDialogField(page, "Name").fill("Résumé");
  await getDialogField(page, "Prompt text").fill("Sum this up: ");
  await chat.getButton("Save prompt").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await chat.composer.pressSequentially("/resu");
  await expect(page.getByRole("option")).toHaveText([/Résumé/]);
  await page.keyboard.press("Enter");
  await expect(chat.composer).toHaveValue("Sum this up: ");
  await chat.composer.fill("/etc/hosts is what?");
  await page.keyboard.press("Enter");
  await expect.poll(() => upstream.calls.map(({ prompt }) => prompt)).toEqual(["/etc/hosts is what?"]);
});
