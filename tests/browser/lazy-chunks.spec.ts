import { expect, test } from "./fixtures";

const CHUNK_URL_PATTERN = "**/_next/static/chunks/*.js";

/** Makes every script that the home page's HTML does not reference fail to load. */
async function blockLazyChunks(page) {
  const html = await (await page.request.get("/")).text();
  await page.route(CHUNK_URL_PATTERN, (route) =>
    html.includes(new URL(route.request().url()).pathname) ? route.continue() : route.abort(),
  );
}

/** Makes only the script of `eventsource-parser`, which contains the error type "unknown-field", fail to load. */
const blockParserChunk = (page) =>
  page.route(CHUNK_URL_PATTERN, async (route) => {
    const response = await route.fetch();
    await ((await response.text()).includes("unknown-field") ? route.abort() : route.fulfill({ response }));
  });

test("a prompt is sent before any lazy chunk has loaded, and is billed once", async ({ chat, page, upstream }) => {
  await blockLazyChunks(page);
  await chat.open();
  await chat.send("Hello");
  await expect.poll(() => upstream.calls.length).toBe(1);

  await page.unroute(CHUNK_URL_PATTERN);
  await expect(chat.answers).toContainText("You said: Hello");
  await expect(chat.answers).toHaveAttribute("aria-busy", "false");
  expect(upstream.calls).toHaveLength(1);
});

for (const [description, blockChunks] of [
  ["lazy chunks are", blockLazyChunks],
  ["event stream parser is", blockParserChunk],
]) {
  test(`a page whose ${description} missing reloads when the server has another build`, async ({ chat, page }) => {
    await blockChunks(page);
    await chat.open();
    const reloadRequest = page.waitForRequest((request) => request.isNavigationRequest());
    await page.route("**/api/workspace", async (route) => {
      const workspace = await (await route.fetch()).json();
      await route.fulfill({ json: { ...workspace, build: "next-build" } });
    });
    await reloadRequest;
    await page.unrouteAll({ behavior: "ignoreErrors" });
  });
}
