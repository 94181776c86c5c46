import { seedConversation } from "../support/seed";
import { expect, getConversationPath, test } from "./fixtures";

// A property name of TanStack Query, which minification preserves.
const LIBRARY_MARKER = "queryHash";

test("no script of the first load contains TanStack Query, which the usage page loads on demand", async ({
  chat,
  page,
}) => {
  const includesLibrary = async (urls) => {
    const scripts = await Promise.all(urls.map(async (url) => (await page.request.get(url)).text()));
    return scripts.some((script) => script.includes(LIBRARY_MARKER));
  };
  await chat.open("/usage");
  await expect(page.getByText("Total cost")).toBeVisible();
  const loadedUrls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  expect(await includesLibrary(loadedUrls.filter((url) => url.endsWith(".js")))).toBe(true);

  const html = await (await page.request.get(new URL("/", page.url()).href)).text();
  const firstLoadPaths = [...new Set(html.match(/\/_next\/static\/[\w/.~-]+\.js/g))];
  expect(firstLoadPaths).not.toHaveLength(0);
  expect(await includesLibrary(firstLoadPaths.map((path) => new URL(path, page.url()).href))).toBe(false);
});

test("a reopened sheet does not show the response from when it was last open", async ({ chat, page, server }) => {
  const sheet = page.getByRole("dialog", { name: "Outline" });
  const openOutline = () => chat.selectMenuItem(chat.getButton("Conversation actions"), "Outline");
  await chat.open(getConversationPath(seedConversation(server, "Bonds", ["What is a coupon?", "Interest."])));
  await openOutline();
  await expect(sheet).toContainText("What is a coupon?");
  await page.keyboard.press("Escape");
  await expect(sheet).toBeHidden();

  const { promise: responseGate, resolve: releaseResponse } = Promise.withResolvers();
  await page.route("**/outline", (route) => responseGate.then(() => route.continue()));
  await openOutline();
  await expect(sheet).toContainText("Loading");
  releaseResponse();
  await expect(sheet).toContainText("What is a coupon?");
});
