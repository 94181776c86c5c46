import { expect, getConversationPath, test } from "./fixtures";

test("a conversation of short answers that starts with a file opens at its end @both", async ({
  chat,
  client,
  upstream,
}) => {
  upstream.createDefaultResponse = () => ({
    text: "Not safely. Recent commits sit in the `-wal` file, so a plain copy can miss them.",
  });
  let answer = await client.sendAndWait("Read this paper", {
    files: [await client.uploadFile("paper.txt", "Findings")],
  });
  for (let index = 0; index < 4; index++) answer = await client.sendFollowUp(answer, `Question ${index}`);
  await chat.open(getConversationPath(answer));
  await expect(chat.prompts.last()).toContainText("Question 3");
  await expect.poll(async () => (await chat.getScrollState()).bottomDistancePx).toBeLessThan(3);
  await expect(chat.getButton("Jump to latest")).toBeHidden();
});
