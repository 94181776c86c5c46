import { MODELS } from "../simulator/catalog";
import { getCenterPoint, expect, getConversationPath, test } from "./fixtures";

async function addComparisonModels(chat, modelNames) {
  for (const name of modelNames) {
    await chat.selectMenuItem(chat.getButton("Attach and options"), "Compare with another model");
    await chat.selectModel(name, name);
  }
}

const getPane = (page, name) => page.getByRole("group", { name, exact: true });

test("four models share one stream, stop or fail independently, and one answer can be continued @desktop", async ({
  chat,
  page,
  upstream,
}) => {
  const pauseOptions = { pauseAt: "text", remainingText: " and more." };
  upstream.createDefaultResponse = (prompt, { model }) =>
    prompt !== "Which tree?"
      ? { text: "Noted" }
      : model === MODELS.pocket
        ? { errorResponse: "bad-key" }
        : { text: `Words of ${model}`, ...pauseOptions };
  await chat.open();
  await addComparisonModels(chat, ["Sage 4.5", "Horizon Pro", "Pocket 1"]);
  await chat.send("Which tree?");
  await expect(getPane(page, "Pocket 1")).toContainText("Retry");
  await expect(getPane(page, "Sage 4.5")).toContainText(`Words of ${MODELS.sage}`);

  const streamUrls = [];
  page.on("request", (request) => {
    if (/generations.*events/.test(request.url())) streamUrls.push(request.url());
  });
  await page.reload();
  await expect(chat.modelButton).toHaveCount(4);
  await chat.getButton("Stop Horizon Pro").click();
  await expect(getPane(page, "Horizon Pro")).toContainText("Stopped");
  for (const call of upstream.calls) call.release();
  await expect(getPane(page, "Sage 4.5")).toContainText(/\$0\.00.*and more\.first token/s);
  expect([streamUrls.length, upstream.calls.length]).toEqual([1, 4]);

  upstream.createDefaultResponse = () => ({ text: "Second wind" });
  await chat.getButton("Retry", getPane(page, "Pocket 1")).click();
  await expect(getPane(page, "Pocket 1")).toContainText("Second wind");
  await chat.getButton("Continue from this", getPane(page, "Sage 4.5")).click();
  await expect(chat.answers).toHaveCount(1);
  await expect(chat.modelButton).toHaveText(new RegExp(MODELS.sage));
  await chat.sendAndWait("Why?");
  expect(JSON.stringify(upstream.calls.at(-1).body.messages).match(/Words of \S+/g)).toEqual([
    `Words of ${MODELS.sage}`,
  ]);
});

test("on a phone, a swipe changes the pane, and the next message follows the visible answer", async ({
  chat,
  page,
  upstream,
}) => {
  upstream.createDefaultResponse = (_prompt, { model }) => ({ text: `Words of ${model} ${"and so on ".repeat(30)}` });
  await chat.open();
  await addComparisonModels(chat, ["Sage 4.5"]);
  await chat.sendAndWait("Which tree?");
  const firstPaneText = getPane(page, "Swift 2").getByText("Words of");
  await chat.performTouchDrag({ ...(await getCenterPoint(firstPaneText)), x: 330 }, { x: -280 });
  await expect(getPane(page, "Sage 4.5").getByText("Words of")).toBeInViewport({ ratio: 1 });
  await expect(chat.getButton(/^Sage 4.5/, getPane(page, "Compared answers"))).toHaveAttribute("aria-pressed", "true");
  await chat.sendAndWait("Why?");
  await expect
    .poll(() => upstream.findCalls("Why?").map(({ body }) => JSON.stringify(body.messages).match(/Words of (\S+)/)[1]))
    .toEqual([MODELS.sage, MODELS.sage]);
  await expect(page.getByRole("region", { name: "Comparison" })).toHaveCount(1);
});

test("existing branches can be compared and merged @both", async ({ chat, page, client, upstream }) => {
  const answer = await client.sendAndWait("Which tree?");
  await client.regenerate(answer, MODELS.sage);
  await chat.open(getConversationPath(answer));
  await chat.selectMenuItem(chat.getButton("More actions", chat.answers), "Compare branches");
  await expect(page.getByRole("region", { name: "Comparison" }).locator("article")).toHaveCount(2);
  void upstream.enqueueResponse({ text: "The best of both" });
  await chat.selectMenuItem(chat.getButton("Merge into one answer"), /Sage 4.5/);
  await expect(chat.answers).toHaveText([/Merged from Swift 2, Sage 4.5.*The best of both/s]);
  await expect(chat.getButton("Branch 3")).toHaveAttribute("aria-pressed", "true");
});

test("a rejected comparison restores its prompt and its selected models", async ({ chat, client }) => {
  await client.updateSettings({ dailyCapUsd: 0 });
  await chat.open();
  await addComparisonModels(chat, ["Sage 4.5"]);
  await chat.send("Too dear");
  await expect(chat.page.getByRole("alert").filter({ hasText: /budget/i })).toBeVisible();
  await expect(chat.composer).toHaveValue("Too dear");
  await expect(chat.modelButton).toHaveCount(2);
});

test("a follow-up skips a failed answer, and a selection on another device ends the comparison", async ({
  chat,
  upstream,
  client,
  page,
}) => {
  upstream.createDefaultResponse = (_prompt, { model }) =>
    model === MODELS.swift ? { errorResponse: "bad-key" } : { text: "Larch" };
  await chat.open();
  await addComparisonModels(chat, ["Sage 4.5"]);
  await chat.sendAndWait("Which tree?");
  await expect(chat.getButton("Stop")).toBeHidden();
  await chat.sendAndWait("Why?");
  await expect(chat.getButton("Continue from this")).toBeVisible();
  expect(JSON.stringify(upstream.calls.at(-1).body.messages)).toContain("Larch");
  const { messages } = await client.fetchJson(new URL(page.url()).pathname.replace("/c/", "/api/conversations/"));
  await client.fetchJson(`/api/messages/${messages.at(-1).compared[1].id}/choose`, { method: "POST" });
  await expect(chat.modelButton).toHaveText([new RegExp(MODELS.sage)]);
});
