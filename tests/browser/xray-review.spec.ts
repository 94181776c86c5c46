import { readFileSync } from "node:fs";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { buildMessages, setApprovalRequired } from "../support/pending-approvals";
import { createGithubToken } from "../support/test-credentials";
import { expect, test } from "./fixtures";

const LONG_TOOL_NAME = "mcp__plugin_playwright_playwright__browser_take_screenshot";

const buildToolTurn = (name, path, content) => [
  { role: "assistant", content: [{ type: "tool_use", id: "call_0", name, input: { path } }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "call_0", content }] },
];

test("the approval sheet shows an attached image and an earlier edit's original, and the Hold switch reflects the token's setting", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  const agent = await createAgentClient(client);
  await setApprovalRequired(client, agent, true);
  await chat.open("/xray");
  const sheet = page.getByRole("dialog");
  const history = [...buildMessages("Go"), ...buildToolTurn("Read", "a.txt", "one\r\ntwo")];
  const firstResponse = agent.sendTurn(buildMessagesRequest("", { messages: history }));
  await chat.getButton("Review").click();
  await sheet.getByLabel("Result of Read").fill("one\n2");
  await chat.getButton("Approve as edited").click();
  await firstResponse;
  await expect(chat.getButton("Review")).toBeHidden();
  expect(upstream.calls[0].body.messages[2].content[0].content).toBe("one\r\n2");

  const data = readFileSync("public/icons/any-192.png").toBase64();
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data } };
  const secondResponse = agent.sendTurn(
    buildMessagesRequest("", { messages: [...history, ...buildToolTurn("Look", "b.png", [image])] }),
  );
  await chat.getButton("Review").click();
  await expect(sheet.getByRole("img", { name: "Image 1" })).toHaveJSProperty("naturalWidth", 192);
  await expect(sheet.getByRole("group", { name: "Original" })).toContainText("one two");
  await chat.getButton("Discard this edit").click();
  await sheet.getByRole("button", { name: "Approve", exact: true }).click();
  await secondResponse;
  expect(upstream.calls[1].body.messages[2].content[0].content).toBe("one\r\ntwo");

  const { thread } = await agent.waitForRecordedTurns(2);
  await chat.open(`/xray/${thread.sourceId}/${thread.id}`);
  await expect(chat.getButton("Hold requests")).toHaveAttribute("aria-pressed", "true");
  await chat.getButton("Hold requests").click();
  await chat.getButton("Stop holding").click();
  await expect(chat.getButton("Hold requests")).toHaveAttribute("aria-pressed", "false");
  expect((await agent.sendTurn(buildMessagesRequest("Unheld"))).status).toBe(200);
});

test("each tool call shows its result and arguments, a credential flags its turn, and no metric wraps", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  const agent = await createAgentClient(client);
  const messages = [
    ...buildMessages("Go"),
    ...buildToolTurn("Read", "first.txt", "First result"),
    ...buildToolTurn(LONG_TOOL_NAME, "second.png", `Second result ${createGithubToken()}`),
  ];
  void upstream.enqueueResponse({ text: "Done.", cache: "hit" });
  await agent.sendTurn(buildMessagesRequest("", { messages, system: "Work with care. ".repeat(1300) }));
  const { thread, turns } = await agent.waitForRecordedTurns(1);
  const turnPath = `/xray/${thread.sourceId}/${thread.id}/${turns[0].id}`;

  await chat.open(`${turnPath}/messages`);
  await expect(page.locator("details [aria-label=Result]")).toHaveText(["First result", "Second result [redacted]"]);
  await expect(page.getByText("second.png", { exact: true })).toBeInViewport({ ratio: 1 });
  await expect(page.getByText("This turn sent a credential to the model (github)")).toBeVisible();

  await page.setViewportSize({ width: 1024, height: 768 });
  await chat.open(`${turnPath}/timing`);
  const metrics = page.getByRole("definition").filter({ hasText: /^\d,\d{3}/ });
  await expect(metrics).toHaveCount(2);
  const countRenderedLines = (element) => {
    const range = new Range();
    range.setStart(element.firstChild, 0);
    range.setEnd(element.firstChild, "5,149".length);
    return range.getClientRects().length;
  };
  for (const metric of await metrics.all()) expect(await metric.evaluate(countRenderedLines)).toBe(1);
});
