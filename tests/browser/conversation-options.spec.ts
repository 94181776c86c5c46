import { randomUUID } from "node:crypto";
import { MODELS } from "../simulator/catalog";
import { createChatPage, expect, getConversationPath, test } from "./fixtures";

test("the web search option syncs to another device, and an offline change overwrites no other option", async ({
  chat,
  page,
  client,
  faultProxy,
  upstream,
  createDevice,
}) => {
  const answer = await client.sendAndWait("First", { model: MODELS.sage });
  const desktop = await createDevice();
  await Promise.all([chat.open(getConversationPath(answer)), desktop.open(getConversationPath(answer))]);
  await desktop.getButton("Attach and options").click();
  await desktop.page.getByRole("menuitemcheckbox", { name: "Search the web" }).click();
  await expect(chat.getButton("Turn off Web search")).toBeVisible();
  await chat.sendAndWait("Second");
  expect(JSON.stringify(upstream.calls.at(-1).body)).toContain("web_search");

  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await chat.send("Third");
  await chat.getButton("Turn off Web search").click();
  await desktop.selectMenuItem(desktop.getButton("Attach and options"), "Options");
  await desktop.page.getByRole("textbox", { name: "Instructions" }).fill("Be brief.");
  await desktop.getButton("Save options").click();
  faultProxy.isDown = false;
  await expect(desktop.getButton("Turn off Web search")).toBeHidden();
  await expect(page.getByText("You said: Third")).toBeVisible();
  expect(JSON.stringify(upstream.calls.find(({ prompt }) => prompt === "Third").body)).toContain("web_search");
  expect((await client.getConversation(answer)).conversation.options).toEqual({ instructions: "Be brief." });
});

test("a second tab does not save an option before a queued message is sent", async ({
  chat,
  page,
  context,
  client,
  upstream,
}) => {
  const answer = await client.sendAndWait("First", { model: MODELS.sage, options: { webSearch: true } });
  const secondTab = createChatPage(await context.newPage());
  await Promise.all([chat.open(getConversationPath(answer)), secondTab.open(getConversationPath(answer))]);
  const interceptedRoute = new Promise((resolve) => void page.route("**/api/chat", resolve));
  await chat.send("Second");
  await chat.getButton("Turn off Web search").click();
  await expect(secondTab.getButton("Turn off Web search")).toBeHidden();
  await (await interceptedRoute).continue();
  await expect.poll(async () => (await client.getConversation(answer)).conversation.options).toEqual({});
  await expect(chat.answers.last()).toContainText("You said: Second");
  expect(JSON.stringify(upstream.findCalls("Second")[0].body)).toContain("web_search");
});

test("unloading a modified preset restores every previous option", async ({ chat, client }) => {
  const options = { instructions: "Mine.", temperature: 0.2, effort: "high" };
  const preset = { id: randomUUID(), name: "French", modelId: MODELS.sage, options: { instructions: "In French." } };
  await client.updateSettings({ presets: [preset] });
  const answer = await client.sendAndWait("First", { model: MODELS.sage, options });
  const getStoredOptions = async () => (await client.getConversation(answer)).conversation.options;
  await chat.open(getConversationPath(answer));
  await chat.modelButton.click();
  await chat.getButton("French").click();
  await chat.selectMenuItem(chat.getButton("Attach and options"), "Options");
  await chat.page.getByRole("radio", { name: "Low" }).click();
  await chat.getButton("Save options").click();
  await expect.poll(getStoredOptions).toMatchObject({ instructions: "In French.", effort: "low" });
  await chat.getButton("Unload the preset French").click();
  await expect.poll(getStoredOptions).toEqual(options);
});

test("an edit rejected by the budget is restored as an edit of its prompt", async ({ chat, page, client }) => {
  const firstAnswer = await client.sendAndWait("First");
  await client.sendFollowUp(firstAnswer, "Second");
  await client.updateSettings({ dailyCapUsd: 0 });
  await chat.open(getConversationPath(firstAnswer));
  await chat.prompts.first().click();
  await chat.getButton(/^Edit/, chat.prompts.first()).click();
  const editor = page.getByRole("textbox", { name: "Edited message" });
  await editor.fill("First, edited");
  await chat.getButton(/^Send to/).click();
  await expect(chat.getButton("Open the edit")).toBeVisible();
  await expect(chat.composer).toHaveValue("");

  await client.updateSettings({ dailyCapUsd: null });
  await chat.getButton("Open the edit").click();
  await expect(editor).toHaveValue("First, edited");
  await chat.getButton(/^Send to/).click();
  await expect(chat.answers).toHaveText([/You said: First, edited/]);
});
