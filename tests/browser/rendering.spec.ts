import { once } from "node:events";
import { createServer } from "node:http";
import { expect, createSequence, getConversationPath, test } from "./fixtures";

test("KaTeX and grammars load on demand, and code is copied byte for byte", async ({
  chat,
  page,
  context,
  upstream,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await chat.open();
  await chat.sendAndWait("Plain words");
  expect([
    page.workers().length,
    await page.evaluate(() => [...document.fonts].some(({ family }) => /KaTeX/.test(family))),
  ]).toEqual([0, false]);

  const code = "echo \"$1 costs $5\" $$; grep '\\(a\\)' f\n\tif true; then :; fi";
  void upstream.enqueueResponse({
    text: `So \\(\\pi r^2\\) and $$\\href{https://example.com}{x}$$\n\n\`\`\`bash\n${code}\n\`\`\``,
  });
  await chat.sendAndWait("Rich");
  await expect(chat.answers.last().locator(".katex")).toHaveCount(2);
  await expect(chat.answers.last().locator("a")).toHaveCount(0);
  await expect(chat.answers.last().locator("pre span span").filter({ hasText: /^if$/ })).toHaveCSS(
    "font-weight",
    "700",
  );
  expect(await chat.answers.last().locator("pre").textContent()).toBe(`${code}\n`);
  await chat.getButton("Copy code").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
});

test("a finalized code block is not mutated while another streams, and an unclosed fence is still code after a reload", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  const remainingText = createSequence(60, (line) => `const line${line} = ${line};`).join("\n");
  const pendingCall = upstream.enqueueResponse({
    text: "```js\nlet first = 1;\n```\n\nThen:\n\n```js\nconst start = 0;\n",
    pauseAt: "text",
    remainingText,
    deltasPerSecond: 100,
  });
  await chat.send("Two blocks");
  const blocks = chat.answers.locator("pre");
  await expect(blocks.nth(1).locator("span span").first()).toHaveText("const");
  const mutationRecords = await blocks.first().evaluateHandle((firstBlock) => {
    const records = [];
    const observer = new MutationObserver((newRecords) => records.push(...newRecords));
    for (const node of [firstBlock, ...document.querySelectorAll("pre")[1].querySelectorAll("span span")])
      observer.observe(node, { subtree: true, childList: true, characterData: true });
    return records;
  });
  (await pendingCall).release();
  await expect(chat.answers).toHaveAttribute("aria-busy", "false");
  await expect(
    blocks
      .nth(1)
      .locator("span span")
      .filter({ hasText: /^const$/ }),
  ).toHaveCount(61);
  expect(await mutationRecords.evaluate((records) => records.length)).toBe(0);
  await page.reload();
  await expect(blocks.nth(1)).toContainText("const line60 = 60;");
});

test("at 320 px, wide tables, code and formulas scroll horizontally, and the page does not", async ({
  chat,
  page,
  upstream,
}) => {
  await page.setViewportSize({ width: 320, height: 640 });
  const createTableRow = (createCell) => `| ${createSequence(10, createCell).join(" | ")} |`;
  const sumFormula = createSequence(30, (index) => `x_{${index}}`).join(" + ");
  void upstream.enqueueResponse({
    text: [
      `${createTableRow((columnNumber) => `Column ${columnNumber}`)}\n${createTableRow(() => "---")}\n${createTableRow((columnNumber) => `value ${columnNumber}`)}`,
      `$$\n${sumFormula} \\tag{7}\n$$`,
      `\`\`\`\n${sumFormula}\n\`\`\``,
      "w".repeat(200),
      `$\\frac{${sumFormula.slice(0, 300)}}{2}$`,
    ].join("\n\n"),
  });
  await chat.open();
  await chat.sendAndWait("x".repeat(120));
  await expect(chat.answers.locator(".katex, .katex-error")).toHaveCount(2);
  const getOverflowFlags = (locator) =>
    locator.evaluateAll((elements) => elements.map((element) => element.scrollWidth > element.clientWidth));
  expect((await getOverflowFlags(chat.answers.locator("[data-scroll-x]"))).slice(0, 3)).toEqual([true, true, true]);
  expect(await getOverflowFlags(page.locator("html, [aria-label=Messages]"))).toEqual([false, false]);
  const [tagBounds, lastTermBounds] = await Promise.all(
    [".katex-tag", ".katex-base"].map((selector) =>
      chat.answers.locator(`.katex-display ${selector}`).last().boundingBox(),
    ),
  );
  expect(tagBounds.x).toBeGreaterThan(lastTermBounds.x + lastTermBounds.width);
});

test("prompts are rendered and sent verbatim, and a long prompt is collapsed", async ({ chat, upstream }) => {
  await chat.open();
  for (const text of ["2*3*4", "# retry once", "[Ana]:hello", "Put <your name> in List<String>."]) {
    await chat.sendAndWait(text);
    await expect(chat.prompts.last()).toHaveText(text);
    expect(upstream.calls.at(-1).prompt).toBe(text);
  }
  await chat.sendAndWait(createSequence(400, (line) => `This is line number ${line}.`).join("\n"));
  await expect(chat.prompts.last()).not.toContainText("number 400.");
  await chat.getButton(/^Show all/).click();
  await expect(chat.prompts.last()).toContainText("number 400.");
});

test("a remote image is fetched only after a tap on a placeholder that names its host", async ({
  chat,
  context,
  upstream,
}) => {
  const requestedPaths = [];
  const imageServer = createServer((request, response) => {
    requestedPaths.push(request.url);
    response.end();
  });
  await once(imageServer.listen(0, "127.0.0.1"), "listening");
  const imageHost = `127.0.0.1:${imageServer.address().port}`;
  void upstream.enqueueResponse({
    text: `![inline](http://${imageHost}/a?note=hello)\n\n![by reference][pic]\n\n[pic]: http://${imageHost}/b?note=hello`,
  });
  await chat.open();
  await chat.sendAndWait("Pictures");
  await expect(chat.answers.getByRole("link")).toHaveText([`inline${imageHost}`, `by reference${imageHost}`]);
  expect(requestedPaths).toEqual([]);
  await Promise.all([context.waitForEvent("page"), chat.answers.getByRole("link").last().click()]);
  await expect.poll(() => requestedPaths).toContain("/b?note=hello");
  imageServer.close();
  imageServer.closeAllConnections();
});

test("text direction is detected per block, and pathological Markdown is rendered as plain text", async ({
  chat,
  client,
  upstream,
}) => {
  void upstream.enqueueResponse({ text: "Hello\n\n- שלום עולם" });
  await chat.open(getConversationPath(await client.sendAndWait("Both ways")));
  await expect(chat.answers.locator("ul")).toHaveCSS("direction", "rtl");
  await expect(chat.answers.getByText("Hello")).toHaveCSS("direction", "ltr");
  void upstream.enqueueResponse({
    text: `${">".repeat(4000)} ${"ab ".repeat(330_000)}the end`,
    charactersPerDelta: 100_000,
    ignoreOutputLimit: true,
  });
  await chat.sendAndWait("Hostile");
  await expect(chat.answers.last().getByText(/the end$/)).toBeAttached();
  await expect(chat.answers.last().locator("blockquote")).toHaveCount(0);
});

test("a text selection is preserved during streaming, including in the last paragraph @desktop", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  const pendingCall = upstream.enqueueResponse({
    text: "Select marmalade here",
    pauseAt: "text",
    remainingText: ` and **more** ${"words ".repeat(300)}\n\nThe end.`,
    deltasPerSecond: 150,
  });
  await chat.send("Grow");
  await chat.answers.getByText("marmalade").dblclick({ position: { x: 90, y: 12 } });
  (await pendingCall).release();
  await expect(chat.answers).toHaveAttribute("aria-busy", "false");
  expect(await page.evaluate(() => getSelection().toString().trim())).toBe("marmalade");
});
