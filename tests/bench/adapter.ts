import { PASSWORD } from "../support/app-server";
import { seedConversation } from "../support/seed";

/**
 * Creates the adapter through which the benchmark harness drives this app. `ready` and `done` are source text, because
 * they are evaluated in the page.
 */
export const createAdapter = (server) => ({
  composer: "textarea[aria-label=Message]",
  message: "article",
  ready: `() => document.documentElement.dataset.ready === "true"`,
  done: `!document.querySelector("[aria-busy=true]")`,
  send: (page) => page.tap("button[aria-label=Send]"),
  async prepare({ context }) {
    const response = await fetch(`${server.url}/login/password`, {
      method: "POST",
      headers: { origin: server.url },
      body: JSON.stringify({ password: PASSWORD }),
    });
    const [, name, value] = /^([^=]+)=([^;]+)/.exec(response.headers.getSetCookie()[0]);
    await context.addCookies([{ name, value, url: server.url }]);
  },
  seed({ conversation: { title, messages } }) {
    return `${server.url}/c/${
      seedConversation(
        server,
        title,
        messages.map(({ content }) => content),
      ).conversationId
    }`;
  },
});
