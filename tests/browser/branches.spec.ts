import { MODELS } from "../simulator/catalog";
import { getCenterPoint, expect, createSequence, getConversationPath, test } from "./fixtures";

test("regeneration works with the same, a favorite or another model, and all devices show the same branch @both", async ({
  chat,
  client,
  createDevice,
  upstream,
}) => {
  await client.fetchJson("/api/models/marks", { method: "PATCH", body: { modelId: MODELS.sage, favorite: true } });
  const path = getConversationPath(await client.sendAndWait("Question"));
  const secondDevice = await createDevice();
  await Promise.all([chat.open(path), secondDevice.open(path)]);
  for (const [text, menuItemName] of [
    ["Second", "Same model"],
    ["Third", /Sage 4.5/],
    ["Fourth", "Another model…"],
  ]) {
    void upstream.enqueueResponse({ text });
    await chat.selectMenuItem(chat.getButton("Regenerate"), menuItemName);
    if (text === "Fourth") await chat.selectModel("pocket", "Pocket 1");
    await expect(chat.answers).toContainText(text);
  }
  expect(upstream.calls.map(({ body }) => body.model)).toEqual([
    MODELS.swift,
    MODELS.swift,
    MODELS.sage,
    MODELS.pocket,
  ]);
  await chat.getButton("Previous branch").click();
  for (const device of [chat, secondDevice]) await expect(device.answers).toContainText(/Sage 4.5.*Third.*3\/4/s);
});

test("a swipe switches between siblings, unless it starts on a scrollable code block", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  void upstream.enqueueResponse({ text: "First answer" });
  const firstAnswer = await client.sendAndWait("Question");
  void upstream.enqueueResponse({ text: `Second answer\n\n\`\`\`\n${"wide ".repeat(60)}\n\`\`\`` });
  await client.regenerate(firstAnswer);
  await chat.open(getConversationPath(firstAnswer));

  const codeBlock = chat.answers.locator("pre");
  await chat.performTouchDrag(await getCenterPoint(codeBlock), { x: -120 }, { releaseDelayMs: 150 });
  await expect.poll(() => codeBlock.evaluate((element) => element.scrollLeft)).toBeGreaterThan(50);
  await chat.performTouchDrag(await getCenterPoint(codeBlock), { x: 120 }, { releaseDelayMs: 150 });
  await chat.performTouchDrag(await getCenterPoint(page.getByText("Second answer")), { x: 120 });
  await expect(chat.answers).toContainText("First answer");
  await chat.performTouchDrag(await getCenterPoint(page.getByText("First answer")), { x: -120 });
  await expect(chat.answers).toContainText("Second answer");
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("a tap or long press reveals the actions, which edit, fork and delete a branch", async ({
  chat,
  page,
  client,
}) => {
  const firstAnswer = await client.sendAndWait("First");
  await client.sendFollowUp(firstAnswer, "Second");
  await chat.open(getConversationPath(firstAnswer));
  const getActionsButton = (article) => chat.getButton("More actions", article);
  await expect(getActionsButton(chat.answers.first())).not.toBeInViewport();
  await chat.performTouchDrag(await getCenterPoint(page.getByText("You said: First")), {}, { releaseDelayMs: 460 });
  await expect(getActionsButton(chat.answers.first())).toBeInViewport();
  await page.evaluate(() => getSelection().empty());

  await chat.prompts.last().getByText("Second").tap();
  await chat.getButton("Edit", chat.prompts.last()).click();
  await page.getByRole("textbox", { name: "Edited message" }).fill("Second, reworded");
  await chat.getButton("Send to Swift 2").click();
  await expect(chat.answers.last()).toContainText("You said: Second, reworded");

  await chat.selectMenuItem(getActionsButton(chat.prompts.last()), "Delete branch");
  await chat.getButton("Delete branch").click();
  await expect(chat.answers.last()).toContainText(/You said: Second$/);
  await chat.selectMenuItem(getActionsButton(chat.answers.last()), "Fork into a new conversation");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("First (fork)");
  await page.goBack();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("First");
});

test("retrying a fork after a lost response creates no duplicate", async ({ chat, page, client }) => {
  await chat.open(getConversationPath(await client.sendAndWait("First")));
  await page.route("**/fork", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await chat.selectMenuItem(chat.getButton("More actions", chat.answers), "Fork into a new conversation");
  await chat.getButton("Retry").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("First (fork)");
  await chat.openConversationList();
  await expect(chat.conversationList.getByRole("link", { name: /First \(fork\)/ })).toHaveCount(1);
});

test("a truncated answer shows a notice, its cost and recovery actions, and the inspector shows its metrics", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  void upstream.enqueueResponse({ reasoning: "Thinking and thinking", finishReason: "length" });
  await chat.sendAndWait("Hard");
  await expect(chat.answers).toContainText(/\$0\.0.*Cut off: the length limit/s);
  void upstream.enqueueResponse({ text: "One, two,", finishReason: "length" });
  await chat.getButton("Retry").click();
  void upstream.enqueueResponse({ text: " three, four, five.", charactersPerDelta: 2, deltasPerSecond: 30 });
  await chat.getButton("Continue").click();
  await expect(chat.answers).toContainText("One, two, three, four, five.");

  await chat.getButton("Inspect").click();
  await expect(page.getByRole("dialog")).toContainText(
    /billed by OpenRouter.*Requestedlumen\/swift-2Servedlumen\/swift-2-20261101HostSimCloud.*Input tokens\d+.*Output tokens5.*First token.*tok\/s/s,
  );
});

test("a search result activates its branch and scrolls to its message @both", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  void upstream.enqueueResponse({ text: "Only here: un éléphant." });
  const firstAnswer = await client.sendAndWait("Animals");
  let lastAnswer = firstAnswer;
  for (let index = 0; index < 25; index++) lastAnswer = await client.sendFollowUp(lastAnswer, `Follow-up ${index}`);
  await client.regenerate(firstAnswer);
  await chat.open();
  await chat.openConversationList();
  await chat.getButton("Search").click();
  await page.getByRole("combobox", { name: "Search", exact: true }).fill("elepha");
  await expect(page.getByRole("option").locator("mark")).toHaveText("éléphant");
  await page.getByRole("option", { name: /Animals/ }).click();
  await expect(chat.messages.getByText("Only here")).toBeInViewport();
  await expect(chat.getButton("Jump to latest")).toBeVisible();
});

test("a long sibling opens at its start, and a short sibling keeps the branch control in view", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  const createLongText = (word) => createSequence(50, (line) => `${word} ${line}.`).join("\n\n");
  for (const text of [createLongText("Alpha"), ...Array(12).fill("More"), "Beta", createLongText("Gamma")])
    void upstream.enqueueResponse({ text });
  const firstAnswer = await client.sendAndWait("Question");
  for (let index = 0, lastAnswer = firstAnswer; index < 12; index++)
    lastAnswer = await client.sendFollowUp(lastAnswer, `Follow ${index}`);
  await client.regenerate(firstAnswer);
  await client.regenerate(firstAnswer);
  await chat.open(getConversationPath(firstAnswer));
  await chat.getButton("Branch 1").click();
  await expect(page.getByText("Alpha 1.")).toBeInViewport();
  await chat.getButton("Branch 2").click();
  await expect(chat.getButton("Branch 3")).toBeInViewport();
});

test("search results are grouped by conversation", async ({ chat, page, client }) => {
  const firstAnswer = await client.sendAndWait("Quokka one");
  await client.sendAndWait("Quokka two");
  await client.sendFollowUp(firstAnswer, "Quokka three");
  await chat.open();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: "Search" }).fill("quokka");
  const searchResults = page.getByRole("option");
  await expect(searchResults).toHaveCount(6);
  const titles = await searchResults.locator("bdi").allTextContents();
  expect(titles.filter((title, index) => title !== titles[index - 1]).sort()).toEqual(["Quokka one", "Quokka two"]);
});
