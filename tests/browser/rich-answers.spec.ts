import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import sharp from "sharp";
import { SEARCH_FEE_USD, requestsWebSearch } from "../simulator/billing";
import { createCitationDelta, createImageDelta } from "../simulator/completion";
import { expect, getConversationPath, test } from "./fixtures";

/** Starts TCP and UDP listeners that record every connection and datagram, including connections that send no data. */
async function startListener() {
  const connections = [];
  const tcpServer = createServer((socket) => {
    connections.push("tcp");
    socket.on("error", () => {}).destroy();
  }).unref();
  await once(tcpServer.listen(0, "127.0.0.1"), "listening");
  const udpSocket = createSocket("udp4", () => connections.push("udp")).unref();
  await once(udpSocket.bind(0, "127.0.0.1"), "listening");
  return {
    connections,
    url: `http://127.0.0.1:${tcpServer.address().port}`,
    stunUrl: `stun:127.0.0.1:${udpSocket.address().port}`,
  };
}

test("web search citations are numbered links that persist across a reload, the fee is in the cost, and cited sites receive no request", async ({
  chat,
  page,
  upstream,
}) => {
  const citedSite = await startListener();
  await chat.open();
  await chat.getButton("Attach and options").click();
  await page.getByRole("menuitemcheckbox", { name: "Search the web" }).click();
  void upstream.enqueueResponse({
    text: "Larches shed [1][2], unlike `a[1]` or [3].",
    lastDelta: createCitationDelta([`${citedSite.url}/a`, "On larches"], [`${citedSite.url}/b`, ""]),
  });
  await chat.sendAndWait("Do larches shed?");
  await page.reload();
  await expect(chat.answers.locator("[data-body] a")).toHaveText(["[1]", "[2]"]);
  await expect(chat.answers.getByRole("link", { name: "[2]", exact: true })).toHaveAttribute(
    "href",
    `${citedSite.url}/b`,
  );
  await expect(page.getByRole("list", { name: "Sources" })).toContainText("[1]On larches");
  await expect(chat.answers).toContainText(`$${SEARCH_FEE_USD}`);
  await chat.getButton("Turn off Web search").click();
  await chat.sendAndWait("Thanks");
  expect(upstream.calls.map(({ body }) => requestsWebSearch(body))).toEqual([true, false]);
  expect(citedSite.connections).toEqual([]);
});

test("a generated image is stored, can be zoomed and saved, and is sent with the next message @desktop", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  await chat.modelButton.click();
  await chat.getButton("Makes images").click();
  await expect(page.getByRole("dialog")).toContainText("1 / 400");
  await chat.selectModel("painter", "Painter 1");
  void upstream.enqueueResponse({
    text: "Here",
    lastDelta: createImageDelta(
      await sharp({ create: { width: 640, height: 400, channels: 3, background: "teal" } })
        .png()
        .toBuffer(),
    ),
  });
  await chat.sendAndWait("Paint it");
  await page.reload();
  await chat.answers.getByRole("img").click();
  const image = page.getByRole("dialog").getByRole("img");
  const { width } = await image.boundingBox();
  await chat.getButton("Zoom").click();
  expect((await image.boundingBox()).width).toBeGreaterThan(2 * width);
  const [download] = await Promise.all([page.waitForEvent("download"), chat.getButton("Save").click()]);
  expect(await sharp(await download.path()).metadata()).toMatchObject({ width: 640, height: 400 });
  await page.keyboard.press("Escape");
  await chat.sendAndWait("Now in red");
  expect(upstream.calls.map(({ body }) => [body.modalities, JSON.stringify(body).includes("data:image/")])).toEqual([
    [["image", "text"], false],
    [["image", "text"], true],
  ]);
});

const createCodeFence = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n\n`;

test("a diagram loads Mermaid and renders on a tap, and an invalid diagram shows an error", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  const fetchedUrls = [];
  page.context().on("request", (request) => {
    if (request.url().includes("/diagrams/")) fetchedUrls.push(request.url());
  });
  void upstream.enqueueResponse({
    text: createCodeFence("mermaid", "flowchart LR\n Acorn --> Oak") + createCodeFence("mermaid", "not a diagram"),
  });
  await chat.open(getConversationPath(await client.sendAndWait("Draw")));
  await expect(chat.getButton("Draw")).toHaveCount(2);
  expect(fetchedUrls).toEqual([]);
  await chat.getButton("Draw").first().click();
  const diagram = page.getByRole("img", { name: "Diagram" });
  await expect(diagram).toHaveAttribute("src", /Acorn.*Oak/);
  expect(await diagram.evaluate((image) => image.decode().then(() => image.clientWidth))).toBeGreaterThan(100);
  await chat.getButton("Draw").click();
  await expect(chat.answers.getByRole("alert")).toContainText("cannot be drawn");
});

const needsScriptConfirmation = (page) =>
  page.evaluate(() => !(Number(/Chrome\/(\d+)/.exec(navigator.userAgent)?.[1]) >= 156));

test("a previewed page runs, with no origin, cookies or network", async ({
  chat,
  page,
  client,
  upstream,
  pageErrors,
}) => {
  const { url, stunUrl, connections } = await startListener();
  const html = `<link rel=preconnect href="${url}"><link rel=stylesheet href="${url}/s"><img src="${url}/i"><iframe src="${url}/f"></iframe>
<button onclick="this.textContent++">0</button><a href="${url}/away">Away</a><output></output>
<script>
const call = (Peer) => { const peer = new Peer({ iceServers: [{ urls: "${stunUrl}" }] }); peer.createDataChannel("x"); return peer.setLocalDescription(); };
const attempts = [() => document.cookie, () => localStorage.length, () => parent.document.title, () => fetch("/api/workspace"), () => fetch("${url}", { mode: "no-cors" }), () => call(RTCPeerConnection)];
Promise.allSettled(attempts.map(async (attempt) => attempt())).then((all) => document.querySelector("output").textContent = origin + " " + [...new Set(all.map((one) => one.status))]);
</script>`;
  void upstream.enqueueResponse({
    text:
      createCodeFence("html", html) + createCodeFence("svg", '<svg viewBox="0 0 40 20"><text y="15">Logo</text></svg>'),
  });
  await chat.open(getConversationPath(await client.sendAndWait("Make a page")));
  await chat.getButton("Preview").first().click();
  if (await needsScriptConfirmation(page)) await chat.getButton("Run scripts").click();
  const frame = page.frameLocator("iframe[title=Preview]");
  await expect(frame.locator("output")).toHaveText("null rejected");
  await frame.getByRole("button", { name: "0" }).click();
  await expect(frame.getByRole("button")).toHaveText("1");
  await frame.getByRole("link").click();
  await chat.getButton("Close").click();
  await chat.getButton("Preview").last().click();
  await expect(frame.getByText("Logo")).toBeVisible();
  expect(connections).toEqual([]);
  // The browser logs a Content Security Policy error for each blocked request, so those errors are expected.
  pageErrors.splice(0, Infinity, ...pageErrors.filter((error) => !/Content.Security.Policy/i.test(error)));
});

test("in Safari, a previewed page's scripts run only after a second tap", async ({
  createDevice,
  client,
  upstream,
  pageErrors,
}) => {
  const chat = await createDevice({ userAgent: "Mozilla/5.0 (iPhone) Version/18.0 Safari/604.1" });
  void upstream.enqueueResponse({
    text: createCodeFence("html", "<p>Still</p><script>document.body.textContent = 'Running'</script>"),
  });
  await chat.open(getConversationPath(await client.sendAndWait("Make a page")));
  await chat.getButton("Preview").click();
  const body = chat.page.frameLocator("iframe[title=Preview]").locator("body");
  await expect(body.getByText("Still")).toBeVisible();
  await chat.getButton("Run scripts").click();
  await expect(body).toHaveText("Running");
  expect(pageErrors.splice(0)).toEqual([expect.stringMatching(/Content Security Policy/)]);
});
