import { MODELS } from "../simulator/catalog";
import { expect, getConversationPath, test } from "./fixtures";

const createDocument = (wordCount, lastLine) => `${"word ".repeat(wordCount)}${lastLine}`;

async function openContextSheet(chat) {
  await chat.selectMenuItem(chat.getButton("Conversation actions"), "Context");
  return chat.page.getByRole("dialog");
}

test("the composer names a file that the next request would exclude, and one tap includes it @both", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  upstream.createDefaultResponse = () => ({ text: "Noted." });
  await client.updateSettings({ fileCapTokens: 3000 });
  const files = [await client.uploadFile("paper.txt", createDocument(2000, "the last finding"))];
  const answer = await client.sendFollowUp(await client.sendAndWait("Read this", { files }), "What is its method?");
  await chat.open(getConversationPath(answer));
  const notice = page.getByRole("status", { name: "Left out of the next message" });
  await expect(chat.modelButton).toContainText(/2\.\dk/);
  await expect(notice).toBeHidden();

  const appendixFile = { name: "appendix.txt", mimeType: "text/plain", buffer: Buffer.from(createDocument(1000, ".")) };
  await page.locator("input[type=file]").first().setInputFiles(appendixFile);
  await expect(notice).toContainText("paper.txtLeft out: files would exceed the limit in Settings, 3,000 tokens");
  await chat.getButton("Keep paper.txt").click();
  await expect(notice).toBeHidden();
  await chat.sendAndWait("Compare them");
  expect(upstream.calls.at(-1).raw).toContain("the last finding");
});

test("the divider and the context sheet distinguish pinned, recalled and unsummarized messages @both", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  upstream.createDefaultResponse = () => ({ text: "Noted." });
  upstream.createAuxiliaryResponse = () => ({ errorResponse: "host-error" });
  await client.updateSettings({ historyCapTokens: 1000 });
  const firstAnswer = await client.sendAndWait("My locker code is 4471.");
  await client.fetchJson(`/api/messages/${firstAnswer.request.messageId}`, { method: "PATCH", body: { pinned: true } });
  const secondAnswer = await client.sendFollowUp(firstAnswer, "My ferret is called Bartholomew.");
  await chat.open(getConversationPath(await client.sendFollowUp(secondAnswer, createDocument(900, "."))));
  await expect(chat.getButton(/^Above:/)).toHaveText("Above: 3 messages left out, 1 pinned and sent whole");
  await expect(
    page.getByText("Left out: 3 earlier messages past the history limit, with no summary yet.").last(),
  ).toBeVisible();
  await chat.composer.fill("What is my ferret called?");
  await chat.getButton(/^Above:/).scrollIntoViewIfNeeded();

  const sheet = await openContextSheet(chat);
  await expect(sheet).toContainText(/Recalled for your draft.*Bartholomew/);
  await page.waitForTimeout(600);
});

test("in a comparison, the context sheet follows the selected pane and estimates each model's cost", async ({
  chat,
  page,
  upstream,
}) => {
  upstream.createDefaultResponse = (_, { model }) => ({
    text: model === MODELS.sage ? createDocument(5000, ".") : "Short.",
    charactersPerDelta: 9000,
  });
  await chat.open();
  await chat.getButton("Attach and options").click();
  await page.getByText("Compare with another model").click();
  await chat.selectModel("sage", "Sage 4.5");
  await chat.send("Two answers");
  await expect(chat.answers.and(page.locator("[aria-busy=false]"))).toHaveCount(2);
  await page.getByRole("group", { name: "Compared answers" }).getByRole("button", { name: /Sage/ }).click();

  const sheet = await openContextSheet(chat);
  await expect(sheet).toContainText(/Recent messages\d,\d{3} tokens/);
  const [totalCostUsd, firstCostUsd] = (await sheet.getByText(/to send$/).allTextContents()).map((text) =>
    parseFloat(text.slice(2)),
  );
  await sheet.getByRole("button", { name: "Sage 4.5" }).click();
  await page.waitForTimeout(600);
  const secondCostUsd = parseFloat(
    (
      await sheet
        .getByText(/to send$/)
        .last()
        .textContent()
    ).slice(2),
  );
  expect(secondCostUsd).toBeGreaterThan(5 * firstCostUsd);
  expect(Math.abs(totalCostUsd - firstCostUsd - secondCostUsd)).toBeLessThan(0.0011);
});
