import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test as base, expect } from "@playwright/test";
import { MODELS } from "../simulator/catalog";
import { Simulator } from "../simulator/simulator";
import { AppServer, PASSWORD } from "../support/app-server";
import { assertNoContractViolations } from "../support/openrouter-contract";
import { ApiClient } from "../support/api-client";

export { expect };

/** Creates the page object for the chat UI in `page`. Locators use accessible names. */
export function createChatPage(page) {
  const getButton = (name, scope = page) => scope.getByRole("button", { name, exact: typeof name === "string" });
  const chat = {
    page,
    getButton,
    composer: page.getByRole("textbox", { name: "Message", exact: true }),
    modelButton: getButton(/^Model:/),
    messages: page.getByRole("region", { name: "Messages" }),
    prompts: page.getByRole("article", { name: "Your message" }),
    answers: page.getByRole("article", { name: "Answer" }),
    conversationList: page.getByRole("navigation", { name: "Conversations" }),
    async open(path = "/") {
      await page.goto(path);
      await page.locator("html[data-ready]").waitFor({ state: "attached" });
    },
    async send(text) {
      await chat.composer.fill(text);
      await getButton("Send").click();
    },
    async sendAndWait(text) {
      await chat.send(text);
      await expect(chat.prompts.last()).toContainText(text.slice(0, 20));
      await expect(chat.answers.last()).toHaveAttribute("aria-busy", "false");
    },
    async selectModel(query, name) {
      await page.getByRole("combobox", { name: "Search models" }).fill(query);
      await page.getByRole("grid").getByText(name, { exact: true }).click();
      await expect(page.getByRole("dialog")).toHaveCount(0);
    },
    /** Opens the drawer if the viewport is narrower than 1,024 px. Wider viewports always show the list. */
    async openConversationList() {
      if (page.viewportSize().width < 1024) await getButton("Conversations").click();
      await expect(chat.conversationList).toBeVisible();
    },
    async clickNavigationLink(title) {
      await chat.openConversationList();
      await chat.conversationList.getByRole("link", { name: title }).click();
      await expect(page.getByRole("dialog")).toBeHidden();
    },
    async selectMenuItem(menuButton, itemName) {
      await menuButton.click();
      await page.getByRole("menuitem", { name: itemName }).click();
    },
    setDocumentHidden: (isHidden) =>
      page.evaluate((hidden) => {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
      }, isHidden),
    /** Drags from `startPoint` by `delta` with CDP touch events, and ends the touch after `releaseDelayMs`. */
    async performTouchDrag(startPoint, delta, { releaseDelayMs = 0 } = {}) {
      const cdp = await page.context().newCDPSession(page);
      const dispatchTouch = (type, progress) =>
        cdp.send("Input.dispatchTouchEvent", {
          type,
          touchPoints:
            progress === undefined
              ? []
              : [{ x: startPoint.x + (delta.x ?? 0) * progress, y: startPoint.y + (delta.y ?? 0) * progress }],
        });
      await dispatchTouch("touchStart", 0);
      for (let step = 1; step <= 8 && (delta.x || delta.y); step++) await dispatchTouch("touchMove", step / 8);
      await page.waitForTimeout(releaseDelayMs);
      await dispatchTouch("touchEnd");
    },
    /** Records the top coordinate of `locator` after every frame. Returns a function that lists the distinct values. */
    async trackPosition(locator) {
      const positionsHandle = await locator.evaluateHandle((element) => {
        const positions = new Set();
        const recordPosition = () => {
          positions.add(element.isConnected ? Math.round(element.getBoundingClientRect().top) : "gone");
          // Samples at "user-blocking" priority, before other tasks change the layout, because the next frame would
          // compensate for those changes before painting.
          requestAnimationFrame(() => scheduler.postTask(recordPosition, { priority: "user-blocking" }));
        };
        recordPosition();
        return positions;
      });
      return () => positionsHandle.evaluate((positions) => [...positions]);
    },
    getScrollState: () =>
      chat.messages.evaluate((container) => ({
        top: container.scrollTop,
        bottomDistancePx: Math.round(container.scrollHeight - container.clientHeight - container.scrollTop),
      })),
  };
  return chat;
}

const TUNNEL_ERROR_RESPONSE =
  "HTTP/1.1 404 Not Found\r\nngrok-error-code: ERR_NGROK_3200\r\ncontent-type: text/html\r\nconnection: close\r\n\r\n<p>The endpoint is offline.";

/** Starts a TCP proxy to `port` that can simulate the failures of a mobile connection. */
async function startFaultProxy(port) {
  const socketPairs = new Set();
  const faultProxy = {
    isDown: false,
    /** If true, new connections are accepted but receive no response. */
    isUnresponsive: false,
    /** If true, new connections receive ngrok's "endpoint is offline" page. */
    servesTunnelError: false,
    dropConnections: () => socketPairs.forEach((socketPair) => socketPair.forEach((socket) => socket.destroy())),
    /** Stops forwarding server data on open connections without closing them. */
    stallConnections: () => socketPairs.forEach(([clientSocket, serverSocket]) => serverSocket.unpipe(clientSocket)),
  };
  const proxyServer = createServer((clientSocket) => {
    if (faultProxy.isDown) return clientSocket.destroy();
    if (faultProxy.servesTunnelError)
      return clientSocket.on("error", () => {}).once("data", () => clientSocket.end(TUNNEL_ERROR_RESPONSE));
    if (faultProxy.isUnresponsive) return socketPairs.add([clientSocket.on("error", () => {})]);
    const socketPair = [clientSocket, connect(port, "127.0.0.1")];
    socketPairs.add(socketPair);
    clientSocket.pipe(socketPair[1]).pipe(clientSocket);
    for (const socket of socketPair)
      socket
        .on("error", () => {})
        .on("close", () => {
          socketPairs.delete(socketPair);
          socketPair.forEach((pairedSocket) => pairedSocket.destroy());
        });
  });
  await once(proxyServer.listen(0, "127.0.0.1"), "listening");
  return Object.assign(faultProxy, {
    url: `http://localhost:${proxyServer.address().port}`,
    close: () => {
      faultProxy.dropConnections();
      return proxyServer.close();
    },
  });
}

async function signIn(context, server) {
  await context.request.post(`${server.url}/login/password`, {
    data: { password: PASSWORD },
    headers: { origin: server.url },
  });
}

/**
 * Appends uncaught exceptions and console errors, including policy violations, to `pageErrors`. Failed requests are
 * ignored.
 */
function collectPageErrors(context, pageErrors) {
  context.on("weberror", (error) => pageErrors.push(error.error().stack));
  context.on("console", (message) => {
    if (message.type() === "error" && !/Failed to load resource|when fetching the script/.test(message.text()))
      pageErrors.push(message.text());
  });
}

/**
 * Makes `goto`, `reload` and `goBack` wait until a closed sheet has popped its history entry. That pending pop would
 * cancel a page load or go back twice.
 */
async function deferNavigationUntilHistoryIdle(context) {
  const isHistoryIdle = () =>
    !history.state?.overlay || document.querySelector("[role=dialog][data-open], [role=menu], [role=search]");
  return context.on("page", (page) => {
    for (const methodName of ["goto", "reload", "goBack"]) {
      const navigate = page[methodName].bind(page);
      page[methodName] = (...args) => page.waitForFunction(isHistoryIdle).then(() => navigate(...args));
    }
  });
}

export const test = base.extend({
  context: async ({ context }, use) => use(await deferNavigationUntilHistoryIdle(context)),
  upstream: async ({}, use) => {
    const upstream = await new Simulator().start();
    await use(upstream);
    await upstream.stop();
    await assertNoContractViolations();
  },
  server: async ({ upstream }, use) => {
    const server = await AppServer.createAndStart(upstream);
    await use(server);
    await server.dispose();
  },
  client: async ({ server }, use) => use(await ApiClient.signIn(server)),
  faultProxy: async ({ server }, use) => {
    const faultProxy = await startFaultProxy(server.env.PORT);
    await use(faultProxy);
    faultProxy.close();
  },
  baseURL: ({ faultProxy }, use) => use(faultProxy.url),
  pageErrors: [
    async ({ context }, use) => {
      const pageErrors = [];
      collectPageErrors(context, pageErrors);
      await use(pageErrors);
      expect(pageErrors).toEqual([]);
    },
    { auto: true },
  ],
  /** Page object with a signed-in session and a default model. The test must call `open`. */
  chat: async ({ page, context, server, client }, use) => {
    await client.fetchJson("/api/settings", { method: "PATCH", body: { defaultModelId: MODELS.swift } });
    await signIn(context, server);
    await use(createChatPage(page));
  },
  /**
   * Factory for an additional signed-in browser context that connects directly to the server, bypassing `faultProxy`.
   */
  createDevice: async ({ browser, server, pageErrors }, use) => {
    const contexts = [];
    await use(async (options = {}) => {
      const context = await browser.newContext({ ...options, baseURL: server.url });
      contexts.push(await deferNavigationUntilHistoryIdle(context));
      collectPageErrors(context, pageErrors);
      await signIn(context, server);
      return createChatPage(await context.newPage());
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
});

export const getConversationPath = (answer) => `/c/${answer.request?.conversationId ?? answer.conversationId}`;
export const createSequence = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index + 1));

export async function getCenterPoint(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}
