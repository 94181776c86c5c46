import { MODELS } from "../simulator/catalog";
import { createAgentClient, buildMessagesRequest, runSampleSession } from "../support/agent-client";
import { expect, test } from "./fixtures";

const getColumnRow = (page, column, name) =>
  page.getByRole("navigation", { name: column, exact: true }).getByRole("link", { name });
const getDetailPane = (page) => page.getByRole("region", { name: "Detail" });

test("a session appears live, the arrow keys navigate to a cache miss, and a reload restores the selection @desktop", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  await chat.open("/xray");
  await expect(page.getByText("Nothing is recorded yet")).toBeVisible();
  await runSampleSession(await createAgentClient(client), upstream);
  for (const [key, column, name] of [
    ["Down", "Source", "thèse"],
    ["Right", "Thread", "Fix the date"],
    ["Right", "Turn", "Timeline"],
    ["Down", "Turn", /#4 Fixed.*cache miss/],
    ["Right", "Section", "changed at #4"],
  ]) {
    await getColumnRow(page, column, name).waitFor();
    await page.keyboard.press(`Arrow${key}`);
    await expect(getColumnRow(page, column, name)).toHaveAttribute("aria-current", "true");
  }
  await page.reload();
  await expect(getDetailPane(page)).toContainText(/system prompt broke the prompt cache. Turn 4 cost about \$0.018/);
  await expect(getDetailPane(page).locator("del, ins")).toHaveText(["- Today is January 1.", "+ Today is January 2."]);

  await chat.getButton("Search the recordings").click();
  await page.getByRole("dialog").getByRole("textbox").fill("quokka");
  await page.getByRole("dialog").getByRole("link").click();
  await expect(getDetailPane(page).locator("mark")).toBeInViewport();
  await expect(page.getByRole("group", { name: "Result" })).toHaveText("export const quokka = 1;");
});

test("an answer's inspector links to its turn, which can be replayed on another model @both", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  await chat.sendAndWait("<b>Hello</b>");
  await chat.getButton("Inspect").click();
  await page.getByRole("link", { name: "Open in X-ray" }).click();
  await getColumnRow(page, "Section", "Timing").click();
  await chat.getButton("Replay on another model").click();
  await chat.selectModel("sage 4.5", "Sage 4.5");
  await expect(getDetailPane(page)).toContainText(`response · #2 · ${MODELS.sage}A replay, for $`);
  await expect(getDetailPane(page)).toContainText("You said: <b>Hello</b>");
  await page.getByRole("link", { name: "See the original" }).click();
  await expect(getDetailPane(page)).toContainText(`response · #1 · ${MODELS.swift}`);
  expect(upstream.calls.map(({ body }) => body.model)).toEqual([MODELS.swift, MODELS.sage]);
});

test("a token and an alias are created in Settings, and a request awaiting approval is edited and approved on a phone", async ({
  chat,
  page,
  server,
  upstream,
}) => {
  await chat.open("/settings");
  await chat.getButton("Add an alias").click();
  await page.getByLabel("Name", { exact: true }).fill("haiku");
  await chat.getButton("Pick its model").click();
  await page.getByRole("grid").waitFor();
  await chat.selectModel("horizon pro", "Horizon Pro");
  await chat.getButton("Create a token").click();
  await page.getByLabel("Name", { exact: true }).fill("Laptop");
  await chat.getButton("Create token").click();
  const token = await page.getByText(/^spchat_/).textContent();
  await chat.getButton("Close").click();
  await chat.getButton(/^Laptop/).click();
  await chat.getButton("Hold every request").click();
  await expect(chat.getButton("Hold every request")).toHaveAttribute("aria-pressed", "true");
  await chat.getButton("Close").click();

  const responsePromise = fetch(`${server.url}/v1/messages`, {
    method: "POST",
    headers: { "x-api-key": token },
    body: JSON.stringify(buildMessagesRequest("Drop the table", { model: "haiku" })),
  });
  await chat.getButton(/is waiting/).click();
  await page.getByRole("dialog").getByLabel("Message").fill("Keep the table");
  await chat.getButton("Approve as edited").click();
  expect((await responsePromise).status).toBe(200);
  expect(upstream.calls.map(({ body, prompt }) => [body.model, prompt])).toEqual([[MODELS.horizon, "Keep the table"]]);
});
