import { seedConversation } from "../support/seed";
import { expect, createSequence, getConversationPath, test } from "./fixtures";

const LONG_TEXT = createSequence(120, (index) => `word${index}`).join(" ");
const getLastAnswerText = (chat) => chat.answers.last().locator("p");

test("a suspended page shows the complete answer, whether it resumes before or after the generation ends", async ({
  chat,
  faultProxy,
  upstream,
}) => {
  await chat.open();
  for (const resumeTiming of ["before", "after"]) {
    const pendingCall = upstream.enqueueResponse({
      text: "Start ",
      pauseAt: "text",
      remainingText: LONG_TEXT,
      deltasPerSecond: 60,
    });
    await chat.send(`Wake ${resumeTiming}`);
    await expect(getLastAnswerText(chat)).toHaveText("Start");
    faultProxy.stallConnections();
    await chat.setDocumentHidden(true);
    const call = await pendingCall;
    call.release();
    await (resumeTiming === "after" ? call.closed : expect.poll(() => call.sentText).toContain("word10"));
    faultProxy.dropConnections();
    await chat.setDocumentHidden(false);
    await expect(chat.answers.last()).toHaveAttribute("aria-busy", "false");
    await expect(getLastAnswerText(chat)).toHaveText(`Start ${LONG_TEXT}`);
  }
  expect(upstream.calls).toHaveLength(2);
});

test("the answer equals the upstream text after repeated connection drops", async ({ chat, faultProxy, upstream }) => {
  await chat.open();
  await chat.sendAndWait("Warm up");
  const pendingCall = upstream.enqueueResponse({ text: LONG_TEXT, deltasPerSecond: 25, pauseAt: "text" });
  await chat.send("Drops");
  const call = await pendingCall;
  for (const word of ["word5", "word40", "word70"]) {
    await expect(getLastAnswerText(chat)).toContainText(word);
    faultProxy.dropConnections();
  }
  call.release();
  await expect(chat.answers.last()).toHaveAttribute("aria-busy", "false");
  await expect(getLastAnswerText(chat)).toHaveText(LONG_TEXT);
  expect(upstream.findCalls("Drops")).toHaveLength(1);
});

test("a stalled stream times out and is resubscribed", async ({ chat, page, faultProxy, upstream }) => {
  await page.clock.install();
  await chat.open();
  const pendingCall = upstream.enqueueResponse({ text: "Start ", pauseAt: "text", remainingText: "and end." });
  await chat.send("Silence");
  await expect(getLastAnswerText(chat)).toHaveText("Start");
  faultProxy.stallConnections();
  (await pendingCall).release();
  // Advances the clock repeatedly, because `stallConnections` also stalls idle connections, and each is discarded only
  // after one idle timeout.
  await expect(async () => {
    await page.clock.fastForward(40_000);
    await expect(getLastAnswerText(chat)).toHaveText("Start and end.", { timeout: 1000 });
  }).toPass();
});

test("a message sent while the server is unreachable is shown as pending and delivered once", async ({
  chat,
  page,
  faultProxy,
  client,
  upstream,
}) => {
  await chat.open(getConversationPath(await client.sendAndWait("Earlier")));
  await expect(chat.answers).toHaveCount(1);
  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await chat.send("In a tunnel");
  await expect(chat.prompts.last()).toHaveText("In a tunnelPending");
  await expect(page.getByText("The server is out of reach")).toBeVisible();
  faultProxy.isDown = false;
  await page.reload();
  await expect(chat.answers.last()).toContainText("You said: In a tunnel");
  await expect(chat.prompts).toHaveText(["Earlier", "In a tunnel"]);
  expect(upstream.findCalls("In a tunnel")).toHaveLength(1);
});

test("stopping an undelivered message restores its draft and makes no upstream call", async ({
  chat,
  faultProxy,
  upstream,
}) => {
  await chat.open();
  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await chat.send("Second thoughts");
  await chat.getButton("Stop").click();
  faultProxy.isDown = false;
  await expect(chat.composer).toHaveValue("Second thoughts");
  expect(upstream.calls).toEqual([]);
});

test("after a server crash during a generation, the saved text and a Retry button are shown", async ({
  chat,
  server,
  upstream,
}) => {
  await chat.open();
  void upstream.enqueueResponse({ text: "Saved so far", pauseAt: "text" });
  await chat.send("Crash");
  await expect
    .poll(() => server.runSql("select count(*) from generation_chunks having group_concat(text, '') = 'Saved so far'"))
    .toHaveLength(1);
  await server.restart();
  await expect(chat.answers).toContainText(/Saved so far.*The server stopped/s);
  await expect(chat.getButton("Retry")).toBeVisible();
});

test("a stream in one conversation does not scroll another conversation", async ({ chat, page, server, upstream }) => {
  seedConversation(
    server,
    "Other",
    createSequence(60, (index) => `Message ${index}`),
  );
  await chat.open();
  const pendingCall = upstream.enqueueResponse({
    text: "Start\n\n",
    pauseAt: "text",
    remainingText: createSequence(80, (index) => `Line ${index}`).join("\n\n"),
    deltasPerSecond: 60,
  });
  await chat.send("Long answer");
  await chat.clickNavigationLink(/^Other/);
  await expect(page.getByText("Message 60")).toBeInViewport();
  await chat.messages.hover();
  await page.mouse.wheel(0, -500);
  await expect(chat.getButton("Jump to latest")).toBeVisible();
  await expect.poll(async () => (await chat.getScrollState()).bottomDistancePx).toBeGreaterThan(490);
  const anchorLine = page.getByText("Message 52");
  const initialBounds = await anchorLine.boundingBox();
  const call = await pendingCall;
  call.release();
  await call.closed;
  expect(await anchorLine.boundingBox()).toEqual(initialBounds);
  await chat.clickNavigationLink(/Long answer/);
  await expect(page.getByText("Line 80")).toBeInViewport();
});

test("a Stop clicked offline persists after the page is closed and reopened", async ({
  chat,
  page,
  faultProxy,
  upstream,
}) => {
  await chat.open();
  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await chat.send("Not after all");
  await chat.getButton("Stop").click();
  await page.goto("about:blank");
  faultProxy.isDown = false;
  await chat.open();
  await expect(chat.composer).toHaveValue("Not after all");
  expect(upstream.calls).toEqual([]);
});

test("undoing a conversation's deletion restores its pending message to the draft", async ({
  chat,
  faultProxy,
  client,
}) => {
  await chat.open(getConversationPath(await client.sendAndWait("Doomed")));
  // Opens the menu once, so that its lazy-loaded chunk is fetched before the connection drops.
  await chat.openConversationList();
  await chat.selectMenuItem(chat.getButton("Actions for Doomed"), "Pin");
  await chat.conversationList.getByRole("link", { name: "Doomed" }).click();
  await expect(chat.page.getByRole("dialog")).toBeHidden();
  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await chat.send("Still wanted");
  await chat.openConversationList();
  await expect(chat.conversationList).toContainText("A message is pending");
  await chat.selectMenuItem(chat.getButton("Actions for Doomed"), "Delete");
  await chat.getButton("Undo").click();
  faultProxy.isDown = false;
  await expect(chat.page.locator("#composer")).toHaveValue("Still wanted");
});
