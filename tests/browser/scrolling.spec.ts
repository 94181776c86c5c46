import { createConversationWorkload } from "../bench/workloads.mjs";
import { seedConversation } from "../support/seed";
import { expect, createSequence, getConversationPath, test } from "./fixtures";

const seedMixedConversation = (server, messageCount) =>
  seedConversation(
    server,
    "Mixed",
    createConversationWorkload(messageCount).messages.map(({ content }) => content),
  );
const createLines = (count, word) => createSequence(count, (index) => `${word} ${index}`).join("\n\n");

/**
 * Scrolls up `stepCount` times by `stepPx`, and returns the maximum deviation of a visible message from the expected
 * movement, in pixels. Returns NaN for fewer than 5 samples.
 */
function measureScrollDrift(chat, stepCount, stepPx) {
  return chat.messages.evaluate(
    async (container, [stepCount, stepPx]) => {
      const waitForFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 30)));
      let [maxDriftPx, sampleCount] = [0, 0];
      for (let step = 0; step < stepCount && container.scrollTop > stepPx; step++) {
        const containerBounds = container.getBoundingClientRect();
        // `anchorElement` is undefined if no message is visible, which can occur while an older page is loading.
        const anchorElement = [...container.querySelectorAll("article")].find((article) => {
          const { top, bottom } = article.getBoundingClientRect();
          return bottom > containerBounds.top + 150 && top + stepPx < containerBounds.bottom;
        });
        const initialTop = anchorElement?.getBoundingClientRect().top;
        container.scrollTop -= stepPx;
        await waitForFrame();
        await waitForFrame();
        // Skips the sample if `scrollTop` is 0, because the scroll distance may then have been less than `stepPx`.
        if (!anchorElement || container.scrollTop === 0) continue;
        sampleCount++;
        maxDriftPx = Math.max(
          maxDriftPx,
          anchorElement.isConnected
            ? Math.abs(anchorElement.getBoundingClientRect().top - initialTop - stepPx)
            : Infinity,
        );
      }
      return sampleCount >= 5 ? maxDriftPx : NaN;
    },
    [stepCount, stepPx],
  );
}

async function findInConversation(chat, query, expectedCounter = "1/1") {
  await chat.selectMenuItem(chat.getButton("Conversation actions"), "Find in conversation");
  await chat.page.getByRole("textbox", { name: "Find in conversation" }).fill(query);
  await expect(chat.page.getByRole("search")).toContainText(expectedCounter);
  await expect.poll(() => chat.page.evaluate(() => CSS.highlights.get("current-match")?.size)).toBe(1);
}

test("the visible line does not shift while an answer streams and older pages load @both", async ({
  chat,
  page,
  server,
  upstream,
}) => {
  await chat.open(getConversationPath(seedMixedConversation(server, 300)));
  // Loads KaTeX and its fonts first, because typesetting a visible formula late necessarily shifts the lines below it.
  void upstream.enqueueResponse({ text: "$$x$$" });
  await chat.sendAndWait("A formula");
  await page.locator(".katex").last().waitFor({ state: "attached" });
  await page.evaluate(() =>
    Promise.all([...document.fonts].filter(({ family }) => /KaTeX/.test(family)).map((font) => font.load())),
  );

  void upstream.enqueueResponse({ text: createLines(900, "Line"), deltasPerSecond: 60, pauseAt: "text" });
  await chat.send("Stream on");
  await expect(chat.answers.last()).toContainText("Line 9");
  expect(await measureScrollDrift(chat, 60, 230)).toBeLessThan(2);
  await chat.getButton("Jump to latest").click();
  await expect.poll(async () => (await chat.getScrollState()).bottomDistancePx).toBeLessThan(4);
  await expect(chat.getButton("Jump to latest")).toBeHidden();
});

const FORMULA = String.raw`$$\begin{matrix} a \\ b \\ c \\ d \end{matrix}$$`;
const LIST_MARKDOWN = createSequence(60, (index) => `- Line ${index}${index === 2 ? `\n\n  ${FORMULA}` : ""}`).join(
  "\n",
);

for (const [positionLabel, blocks] of Object.entries({
  "above it": [FORMULA, createLines(60, "Line")],
  "below it": [createLines(60, "Line"), FORMULA],
  "on both sides of it": [FORMULA, createLines(60, "Line"), FORMULA, FORMULA],
  "earlier in its list": [LIST_MARKDOWN],
}))
  test(`the visible line does not shift when formulas ${positionLabel} are typeset late`, async ({
    chat,
    page,
    server,
  }) => {
    const { promise: katexUnblockedPromise, resolve: unblockKatex } = Promise.withResolvers();
    await page.route("**/*.js", async (route) => {
      const response = await route.fetch();
      if ((await response.text()).includes("KaTeX parse error")) await katexUnblockedPromise;
      await route.fulfill({ response });
    });
    await chat.open(
      getConversationPath(
        seedConversation(server, "Late", ["Derive it", [...blocks, createLines(60, "Later")].join("\n\n")]),
      ),
    );
    await expect(page.getByText("Later 60")).toBeInViewport();
    const line = page.getByText("Line 40");
    await line.evaluate((line) => line.scrollIntoView({ block: "center" }));
    await expect(chat.getButton("Jump to latest")).toBeVisible();

    const { height } = await chat.answers.boundingBox();
    const getPositions = await chat.trackPosition(line);
    unblockKatex();
    await page.locator(".katex").first().waitFor({ state: "attached" });
    await page.evaluate(() => document.fonts.ready);
    await page.waitForTimeout(300);
    expect((await chat.answers.boundingBox()).height).toBeGreaterThan(height + 10);
    // Row heights are measured in integer pixels, so a difference of 1 px is allowed.
    const positions = await getPositions();
    expect(Math.max(...positions) - Math.min(...positions)).toBeLessThan(2);
    await page.unrouteAll({ behavior: "ignoreErrors" });
  });

test("a short upward scroll by touch pauses auto-scroll immediately", async ({ chat, page, upstream }) => {
  await chat.open();
  const pendingCall = upstream.enqueueResponse({
    text: createLines(40, "Start"),
    pauseAt: "text",
    remainingText: `\n\n${createLines(80, "Later")}`,
    deltasPerSecond: 50,
  });
  await chat.send("Long");
  await expect(page.getByText("Start 40")).toBeInViewport();
  await chat.performTouchDrag({ x: 200, y: 300 }, { y: 45 }, { releaseDelayMs: 200 });
  await expect(chat.getButton("Jump to latest")).toBeVisible();
  const getPositions = await chat.trackPosition(page.getByText("Start 35"));
  (await pendingCall).release();
  await expect(chat.answers).toHaveAttribute("aria-busy", "false");
  expect(await getPositions()).toHaveLength(1);
});

test("auto-scroll continues when the reasoning collapses @both", async ({ chat, page, upstream }) => {
  await chat.open();
  await chat.sendAndWait(createSequence(12, (index) => `Filler line ${index} of it`).join("\n"));
  void upstream.enqueueResponse({
    reasoning: createLines(40, "Thought"),
    text: createLines(80, "Line"),
    deltasPerSecond: 60,
  });
  await chat.sendAndWait("Think");
  await expect(page.getByText("Line 80")).toBeInViewport();
  await expect(chat.getButton("Copy", chat.answers.last())).toBeInViewport();
  await expect(chat.getButton("Jump to latest")).toBeHidden();
});

test("a conversation opens at its latest message, and loading older messages causes no layout shift", async ({
  chat,
  page,
  server,
}) => {
  await chat.open(
    getConversationPath(
      seedConversation(
        server,
        "Words",
        createSequence(100, (index) => `word${index}`),
      ),
    ),
  );
  await expect(page.getByText("word100")).toBeInViewport();
  expect(await measureScrollDrift(chat, 80, 200)).toBeLessThan(2);
  await chat.messages.evaluate((container) => container.scrollTo(0, 0));
  await expect(page.getByText("word1", { exact: true })).toBeInViewport();
});

test("with 2,000 messages, the DOM stays small and a chat request contains no history", async ({
  chat,
  page,
  server,
}) => {
  await chat.open(getConversationPath(seedMixedConversation(server, 2000)));
  await expect(page.getByText("ENDOFCONVERSATION")).toBeInViewport();
  const [request] = await Promise.all([page.waitForRequest("**/api/chat"), chat.sendAndWait("One more")]);
  expect(request.postData().length).toBeLessThan(300);
  expect(await page.locator("*").count()).toBeLessThan(1500);
});

test("the outline and Find reach messages that were never loaded @both", async ({ chat, page, server }) => {
  const texts = createConversationWorkload(400).messages.map(({ content }) => content);
  texts[21] += `\n\n${createLines(40, "Padding")}\n\nUne **épin**gle ici.`;
  texts[250] = "Another EPINGLE";
  await chat.open(getConversationPath(seedConversation(server, "Long", texts)));

  await chat.selectMenuItem(chat.getButton("Conversation actions"), "Outline");
  await page
    .getByRole("dialog")
    .getByRole("list")
    .locator("..")
    .evaluate((container) => container.scrollTo(0, 44 * 48));
  await chat.getButton(/Question 51:/).click();
  await expect(chat.prompts.getByText("Question 51:")).toBeInViewport();

  await chat.selectMenuItem(chat.getButton("Conversation actions"), "Find in conversation");
  await expect(page.getByRole("textbox", { name: "Find in conversation" })).toBeFocused();
  await page.keyboard.type("epingle");
  // Find searches backward from the scroll position, then wraps around.
  await expect(page.getByText("Une épingle ici.")).toBeInViewport();
  await page.keyboard.press("Enter");
  await expect(page.getByText("Another EPINGLE")).toBeInViewport();
  await expect(page.getByRole("search")).toContainText("2/2");
  await expect
    .poll(() => page.evaluate(() => [...CSS.highlights.get("current-match")].map(String)))
    .toEqual(["EPINGLE"]);
});

test("Find at the end of a streaming answer shows Jump to latest only if there is content below", async ({
  chat,
  page,
  server,
  upstream,
}) => {
  await chat.open(getConversationPath(seedConversation(server, "Long", ["Q", createLines(60, "Line")])));
  const pendingCall = upstream.enqueueResponse({ text: "A short one", pauseAt: "text" });
  await chat.send("Go");
  await expect(chat.answers.last()).toContainText("A short one");
  await findInConversation(chat, "short");
  await expect(page.getByText("A short one")).toBeInViewport();
  await expect(chat.getButton("Jump to latest")).toBeHidden();
  await page.setViewportSize({ width: 390, height: 600 });
  await expect(chat.getButton("Jump to latest")).toBeVisible();
  (await pendingCall).release();
});

test("a match at the end of a long streaming answer stays in view until the next message is sent", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  const pendingCall = upstream.enqueueResponse({
    text: `${createLines(40, "Start")}\n\nA needle here`,
    pauseAt: "text",
    remainingText: `\n\n${createLines(40, "Later")}`,
  });
  await chat.send("Go");
  const match = page.getByText("A needle here");
  await expect(match).toBeInViewport();
  await findInConversation(chat, "needle");
  // Waits for both scroll steps: to the start of the answer, then to the match.
  await page.waitForTimeout(500);
  await expect(match).toBeInViewport();
  (await pendingCall).release();
  await expect(chat.answers).toHaveAttribute("aria-busy", "false");
  await expect(match).toBeInViewport();

  await Promise.all([page.waitForResponse("**/find"), chat.sendAndWait("Next")]);
  await expect(page.getByRole("search")).toContainText("1/1");
  await page.waitForTimeout(500);
  await expect(page.getByText("You said: Next")).toBeInViewport();
});

test("Find keeps the selected match when a new message adds matches", async ({ chat, page, server }) => {
  await chat.open(getConversationPath(seedConversation(server, "Pins", ["A pin", "Another pin"])));
  await findInConversation(chat, "pin", "2/2");
  await chat.getButton("Later match").click();
  await expect(page.getByRole("search")).toContainText("1/2");
  await chat.sendAndWait("One more pin");
  await expect(page.getByRole("search")).toContainText(/1\/[34]/);
});

test("the top visible paragraph stays at the top after an orientation change", async ({ chat, page, server }) => {
  const paragraphs = createSequence(50, (index) => `Paragraph ${index}. ${"More words follow. ".repeat(15)}`);
  await chat.open(getConversationPath(seedConversation(server, "Long", ["Q", paragraphs.join("\n\n")])));
  await expect(page.getByText("Paragraph 50.")).toBeInViewport();
  const paragraph = page.getByText("Paragraph 12.");
  await paragraph.evaluate((paragraph) => paragraph.scrollIntoView());
  await expect(chat.getButton("Jump to latest")).toBeVisible();
  const getTopOffsetPx = async () =>
    Math.abs((await paragraph.boundingBox()).y - (await chat.messages.boundingBox()).y);
  for (const size of [
    { width: 844, height: 390 },
    { width: 390, height: 844 },
  ]) {
    await page.setViewportSize(size);
    await page.waitForTimeout(300);
    expect(await getTopOffsetPx()).toBeLessThan(3);
  }
});

test("the last answer's reasoning opens at its first line", async ({ chat, page, client, upstream }) => {
  void upstream.enqueueResponse({ reasoning: createLines(60, "Thought"), text: "Short." });
  await chat.open(
    getConversationPath(await client.sendAndWait(createSequence(12, (index) => `Filler ${index}`).join("\n"))),
  );
  await chat.getButton(/^Reasoned/).click();
  await expect(chat.getButton("Jump to latest")).toBeVisible();
  await expect(page.getByText("Thought 1", { exact: true })).toBeInViewport();
});

test("the composer is positioned above a simulated keyboard, and returns to the bottom with no gap", async ({
  chat,
  page,
  server,
}) => {
  await page.addInitScript(() => {
    window.setKeyboardHeight = (height) => {
      Object.defineProperty(visualViewport, "height", { value: innerHeight - height, configurable: true });
      visualViewport.dispatchEvent(new Event("resize"));
    };
  });
  await chat.open(getConversationPath(seedMixedConversation(server, 20)));
  const getComposerBottom = async () =>
    Math.round(await chat.composer.evaluate((field) => field.getBoundingClientRect().bottom));
  await page.evaluate("setKeyboardHeight(336)");
  await chat.composer.pressSequentially("1\n2\n3\n4\n5\n6");
  await expect.poll(getComposerBottom).toBe(844 - 336 - 10);
  await expect.poll(async () => (await chat.getScrollState()).bottomDistancePx).toBeLessThan(4);
  await page.evaluate("setKeyboardHeight(0)");
  await expect.poll(getComposerBottom).toBe(844 - 10);
  await expect(chat.getButton("Jump to latest")).toBeHidden();
});

test("the message list stays at the bottom when a row and its container shrink in the same frame", async ({
  chat,
  server,
}) => {
  await chat.open(getConversationPath(seedConversation(server, "Long", ["Q", createLines(60, "Line")])));
  await expect(chat.answers.getByText("Line 60")).toBeInViewport();
  await chat.messages.evaluate(async (container) => {
    for (let frameIndex = 0; frameIndex < 20; frameIndex++) await new Promise(requestAnimationFrame);
    container.querySelector("[data-index='1'] p").remove();
    container.parentElement.style.marginBottom = "336px";
  });
  await expect.poll(async () => (await chat.getScrollState()).bottomDistancePx).toBeLessThan(4);
});

test("an upward scroll is not reverted by a delta that arrives before its scroll event", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  // Throttles the CPU, so that every frame includes a delta.
  await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: 3 });
  void upstream.enqueueResponse({ text: createLines(3000, "Line"), deltasPerSecond: 100, pauseAt: "text" });
  await chat.send("Long");
  await expect(chat.answers).toContainText("Line 60");
  for (let attempt = 0; attempt < 5; attempt++) {
    // Blocks the main thread for 4 ms, so that deltas are queued before the next frame.
    await chat.messages.evaluate((container) => {
      container.scrollTop -= 300;
      for (const deadlineMs = performance.now() + 4; performance.now() < deadlineMs;);
    });
    await chat.getButton("Jump to latest").click();
    await expect.poll(async () => (await chat.getScrollState()).bottomDistancePx).toBeLessThan(100);
  }
});

test("the visible line does not shift when the connection banner appears and disappears", async ({
  chat,
  page,
  server,
  faultProxy,
}) => {
  await chat.open(getConversationPath(seedConversation(server, "Long", ["Q", createLines(200, "Line")])));
  await expect(chat.answers).toContainText("Line 200");
  await chat.performTouchDrag({ x: 200, y: 200 }, { y: 400 }, { releaseDelayMs: 300 });
  await expect(chat.getButton("Jump to latest")).toBeVisible();
  const getPositions = await chat.trackPosition(page.getByText("Line 180", { exact: true }));
  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await expect(page.getByText("out of reach")).toBeVisible();
  faultProxy.isDown = false;
  await expect(page.getByText("out of reach")).toBeHidden();
  const positions = await getPositions();
  expect(Math.max(...positions) - Math.min(...positions)).toBeLessThan(2);
});
