import { addConversation, seedConversation, withServices } from "../support/seed";
import { getCenterPoint, expect, createSequence, getConversationPath, test } from "./fixtures";

const { raw } = String;
const createLines = (count, word) => createSequence(count, (index) => `${word} ${index}`).join("\n\n");
const getTop = async (locator) => Math.round((await locator.boundingBox())?.y);
const getHighlights = (page) => page.evaluate(() => [...(CSS.highlights.get("match") ?? [])].map(String));

test("equations are numbered across an answer, nothing is clipped at 320 px, and copied text contains the TeX source", async ({
  chat,
  page,
  server,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.setViewportSize({ width: 320, height: 700 });
  const answer = [
    raw`\begin{align} a &= 1 \\ b &= 2 \nonumber \\ c &= 3 \end{align}`,
    createLines(7, "Line"),
    raw`\begin{equation} d = 4 \end{equation}`,
    raw`Wide $(WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW)$`,
    "1998. Founded\n1999. Sold",
    raw`Add $\frac{b^2}{4}$ to both.`,
    raw`Recall $F = ma \tag{4}$ and $\text{batch_size}$.`,
  ].join("\n\n");
  await chat.open(getConversationPath(seedConversation(server, "Math", ["Derive it", answer])));
  await expect(page.locator(".eqn-num")).toHaveCount(3);
  await page.evaluate(() => document.fonts.ready);
  const equationNumbers = await page
    .locator(".eqn-num")
    .evaluateAll((elements) => elements.map((element) => getComputedStyle(element, "::before").content));
  expect(equationNumbers).toEqual(['"(1)"', '"(2)"', '"(3)"']);
  await expect(page.locator(".katex-error")).toHaveCount(0);

  const wideFormula = await page
    .locator("p", { hasText: "Wide" })
    .locator("[data-scroll-x]")
    .evaluate((element) => {
      element.scrollLeft = element.scrollWidth;
      return { scrollLeft: element.scrollLeft, right: element.getBoundingClientRect().right };
    });
  expect(wideFormula.scrollLeft).toBeGreaterThan(100);
  expect(wideFormula.right).toBeLessThan(320);
  const markerSlackPx = await chat.answers
    .locator("ol")
    .evaluate(
      (list) =>
        parseFloat(getComputedStyle(list).paddingLeft) -
        parseFloat(getComputedStyle(list.firstChild, "::marker").width),
    );
  expect(markerSlackPx).toBeGreaterThanOrEqual(0);

  await chat.answers.locator("p").evaluateAll((paragraphs) => {
    const [firstParagraph, lastParagraph] = paragraphs.slice(-2);
    getSelection().setBaseAndExtent(firstParagraph, 0, lastParagraph, lastParagraph.childNodes.length);
  });
  await page.keyboard.press("ControlOrMeta+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(answer.split("\n\n").slice(-2).join("\n\n"));
  await expect(page.locator("p", { hasText: "to both" }).locator(".katex")).toBeVisible();
});

test("diagrams with unquoted labels render in grayscale within the viewport width", async ({ chat, page, server }) => {
  const sources = [
    'flowchart LR\nA[Oven (gas)] --> B[Press "Start"] --> C[Wait for the light] --> D[Put the dish in] --> E[Serve]',
    'pie\n"Rent": 5\n"Food": 3',
  ];
  await chat.open(
    getConversationPath(
      seedConversation(server, "Oven", ["Draw", sources.map((source) => `~~~mermaid\n${source}\n~~~`).join("\n\n")]),
    ),
  );
  for (const index of sources.keys()) {
    await chat.getButton("Draw").first().click();
    const diagram = page.getByRole("img", { name: "Diagram" }).nth(index);
    const { right, maxChroma } = await diagram.evaluate(async (image) => {
      await image.decode();
      const canvasContext = new OffscreenCanvas(image.width, image.height).getContext("2d");
      canvasContext.fillRect(0, 0, image.width, image.height);
      canvasContext.drawImage(image, 0, 0, image.width, image.height);
      const { data } = canvasContext.getImageData(0, 0, image.width, image.height);
      let maxChroma = 0;
      for (let offset = 0; offset < data.length; offset += 4) {
        const channels = data.subarray(offset, offset + 3);
        maxChroma = Math.max(maxChroma, Math.max(...channels) - Math.min(...channels));
      }
      return { right: image.getBoundingClientRect().right, maxChroma };
    });
    expect(right).toBeLessThan(390);
    expect(maxChroma).toBeLessThan(45);
  }
});

test("a formula typeset late above the viewport of a streaming answer causes no layout shift", async ({
  chat,
  page,
  upstream,
}) => {
  const { promise: katexUnblockedPromise, resolve: unblockKatex } = Promise.withResolvers();
  await page.route("**/*.js", async (route) => {
    const response = await route.fetch();
    if ((await response.text()).includes("KaTeX parse error")) await katexUnblockedPromise;
    await route.fulfill({ response });
  });
  await chat.open();
  const formula = raw`$$\begin{matrix} a \\ b \\ c \\ d \end{matrix}$$`;
  void upstream.enqueueResponse({
    text: [createLines(20, "Early"), formula, createLines(60, "Line")].join("\n\n"),
    pauseAt: "text",
  });
  await chat.send("Derive it");
  await expect(page.getByText("Line 60")).toBeInViewport();
  await page.getByText("Line 3", { exact: true }).evaluate((line) => line.scrollIntoView());
  await expect(chat.getButton("Jump to latest")).toBeVisible();
  const { height } = await chat.answers.boundingBox();
  const getPositions = await chat.trackPosition(page.getByText("Line 8", { exact: true }));
  unblockKatex();
  await expect.poll(async () => (await chat.answers.boundingBox()).height).toBeGreaterThan(height + 10);
  await page.evaluate(() => document.fonts.ready.then(() => new Promise(requestAnimationFrame)));
  const positions = await getPositions();
  expect(Math.max(...positions) - Math.min(...positions)).toBeLessThan(2);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("the scroll position is restored after a conversation switch and after a restart @both", async ({
  chat,
  page,
  server,
}) => {
  seedConversation(server, "Other", ["Hello", "Hi"]);
  await chat.open(
    getConversationPath(
      seedConversation(server, "Long", ["Q", createLines(90, "Line"), "More", createLines(9, "Later")]),
    ),
  );
  const line = page.getByText("Line 50", { exact: true });
  await expect(page.getByText("Later 9")).toBeInViewport();
  await line.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await expect(chat.getButton("Jump to latest")).toBeVisible();
  const top = await getTop(line);
  const expectRestored = () => expect.poll(async () => Math.abs((await getTop(line)) - top)).toBeLessThan(2);

  await chat.clickNavigationLink("Other");
  await expect(chat.answers).toContainText("Hi");
  await chat.clickNavigationLink("Long");
  await expectRestored();
  await chat.setDocumentHidden(true);
  await chat.open("/?resume");
  await expectRestored();

  await chat.getButton("Jump to latest").click();
  await chat.clickNavigationLink("Other");
  await chat.clickNavigationLink("Long");
  await expect(page.getByText("Later 9")).toBeInViewport();
});

test("Jump to latest covers no message, and works during a fling", async ({ chat, page, server }) => {
  await chat.open(getConversationPath(seedConversation(server, "Long", ["Q", createLines(600, "Line")])));
  await expect(page.getByText("Line 600")).toBeInViewport();
  await chat.performTouchDrag({ x: 200, y: 200 }, { y: 300 }, { releaseDelayMs: 200 });
  const button = chat.getButton("Jump to latest");
  const messages = await chat.messages.boundingBox();
  expect((await button.boundingBox()).y).toBeGreaterThanOrEqual(messages.y + messages.height);

  const tapPoint = await getCenterPoint(button);
  const session = await page.context().newCDPSession(page);
  // Explicit timestamps give the gesture its velocity, however slowly the events are delivered.
  const startedAt = Date.now() / 1000;
  const dispatchTouch = (type, touchPoints, step) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: startedAt + step * 0.01 });
  for (let step = 0; step <= 6; step++)
    await dispatchTouch(step ? "touchMove" : "touchStart", [{ x: 200, y: 150 + step * 70 }], step);
  await dispatchTouch("touchEnd", [], 6);
  const { top } = await chat.getScrollState();
  await expect.poll(async () => (await chat.getScrollState()).top, { intervals: [10] }).toBeLessThan(top);
  await page.touchscreen.tap(tapPoint.x, tapPoint.y);
  await expect(button).toBeHidden();
  await expect(page.getByText("Line 600")).toBeInViewport();
});

test("the list keeps its position after a tab switch and in a reopened drawer", async ({ chat, page, server }) => {
  withServices(server, (app) => createSequence(130, (index) => addConversation(app, `Topic ${index}`, ["Q", "A"])));
  await chat.open();
  await chat.openConversationList();
  const links = chat.conversationList.getByRole("link", { name: /^Topic/ });
  await expect(async () => {
    await links.last().scrollIntoViewIfNeeded();
    await chat.conversationList.getByText("Loading…").evaluateAll((elements) => elements[0]?.scrollIntoView());
    expect(await links.count()).toBe(130);
  }).toPass();
  const entry = chat.conversationList.getByRole("link", {
    name: await links
      .nth(115)
      .innerText()
      .then((text) => new RegExp(`^${text.split("\n")[0]}\\b`)),
  });
  await entry.scrollIntoViewIfNeeded();

  await chat.setDocumentHidden(true);
  seedConversation(server, "Added meanwhile", ["Q", "A"]);
  await chat.setDocumentHidden(false);
  await chat.conversationList.getByText("Added meanwhile").waitFor({ state: "attached" });
  await expect(entry).toBeInViewport();
  await entry.click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await chat.openConversationList();
  await expect(entry).toBeInViewport();
});

test("after a reload with a sheet open, one Back leaves the page", async ({ chat, page, server }) => {
  seedConversation(server, "Saved", ["Q", "A"]);
  await chat.open();
  await chat.clickNavigationLink("Saved");
  await chat.modelButton.click();
  await page.waitForFunction(() => history.state?.overlay);
  await page.reload();
  await expect(chat.answers).toBeVisible();
  await page.goBack();
  await expect(page).toHaveURL("/");
});

test("a search result activates its branch, expands its details element and highlights complete words", async ({
  chat,
  page,
  server,
}) => {
  const answer =
    raw`Une liste complete.` + "\n\n<details><summary>Suite</summary>\n\nIl fait chaud, $x^2$\n\nété\n\n</details>";
  const { conversationId } = seedConversation(server, "Walrus facts", ["Walrus facts", answer]);
  withServices(server, ({ messageTree, conversations }) => {
    const editedPrompt = messageTree.add({
      id: crypto.randomUUID(),
      conversationId,
      parent: null,
      role: "user",
      text: "Seal facts",
    });
    conversations.commit(conversationId, { leafId: editedPrompt.id });
  });
  await chat.open();
  const runSearch = async (query) => {
    await chat.openConversationList();
    await chat.getButton("Search").click();
    await page.getByRole("combobox", { name: "Search", exact: true }).fill(query);
    await expect(page.getByRole("option").locator("mark").first()).toBeVisible();
  };
  await runSearch("walrus");
  await page.getByRole("option").click();
  await expect(chat.prompts).toContainText("Walrus facts");

  await runSearch("chaud ete");
  await expect(page.getByRole("option").locator(".katex")).toBeVisible();
  await page.getByRole("option").click();
  await expect.poll(() => getHighlights(page)).toEqual(["chaud", "été"]);
  await expect(chat.answers.getByText("Il fait chaud")).toBeVisible();
});
