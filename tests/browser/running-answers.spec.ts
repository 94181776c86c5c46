import { expect, getConversationPath, test } from "./fixtures";

test("a running answer can be shown and stopped from another branch, and while a later answer is queued", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  const runningAnswers = page.getByRole("region", { name: "Running answers" });
  const firstAnswer = await client.sendAndWait("Which one?");
  await chat.open(getConversationPath(firstAnswer));
  const pendingCall = upstream.enqueueResponse({
    reasoning: "I see two rows.**Adding rows**\n\nFour.",
    text: "Second try",
    pauseAt: "text",
  });
  const body = { promptId: firstAnswer.request.messageId, answerId: crypto.randomUUID() };
  await client.openStream("/api/chat/regenerate", { body });
  await expect(chat.answers).toContainText("Second try");
  await expect(runningAnswers).toBeHidden();
  await chat.answers.getByRole("button", { name: /^Reason/ }).click();
  await expect(chat.answers.locator("p", { hasText: /^Adding rows$/ })).toBeVisible();

  await client.fetchJson(`/api/messages/${firstAnswer.id}/show`, { method: "POST" });
  await expect(runningAnswers).toContainText("Swift 2 is answering on another branch");
  await runningAnswers.getByRole("button", { name: "Show" }).click();
  await expect(chat.answers).toContainText("Second try");
  await expect(runningAnswers).toBeHidden();

  await client.send("And then?", { conversationId: firstAnswer.request.conversationId, parentId: body.answerId });
  await expect(runningAnswers).toContainText("Swift 2 is answering above");
  await expect(chat.answers.last()).toContainText("waiting");
  await runningAnswers.getByRole("button", { name: "Stop" }).click();
  expect(await (await pendingCall).closed).toMatchObject({ aborted: true });
  await expect(chat.answers.last()).toContainText("You said: And then?");
  await expect(runningAnswers).toBeHidden();
});
