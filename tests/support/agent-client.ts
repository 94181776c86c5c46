import { randomUUID } from "node:crypto";
import { MODELS } from "../simulator/catalog";

export const buildMessagesRequest = (text, overrides = {}) => ({
  model: MODELS.sage,
  max_tokens: 1000,
  stream: true,
  messages: [{ role: "user", content: text }],
  ...overrides,
});

/** Creates an agent token, and returns a client that uses it. Requests have Claude Code's headers unless overridden. */
export async function createAgentClient(client, settings = {}) {
  const name = settings.name ?? randomUUID();
  const { token } = await client.fetchJson("/api/tokens", { body: { name, ...settings } });
  const { id } = (await client.fetchJson("/api/tokens")).find((entry) => entry.name === name);
  const sessionId = randomUUID();
  const post = (body, { path = "/v1/messages?beta=true", headers = {}, ...options } = {}) =>
    fetch(client.server.url + path, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        "user-agent": "claude-cli/2",
        "anthropic-version": "2023-06-01",
        "x-claude-code-session-id": sessionId,
        ...headers,
      },
      body: typeof body === "string" ? body : JSON.stringify(body),
      ...options,
    });
  return {
    id,
    name,
    token,
    post,
    async sendTurn(body, options?) {
      const response = await post(body, options);
      return { status: response.status, headers: response.headers, text: await response.text() };
    },
    /**
     * Waits until `turnCount` turns of `sourceName` have ended, and returns its X-ray thread and turns, oldest first.
     */
    async waitForRecordedTurns(turnCount, sourceName = name) {
      for (
        const deadline = Date.now() + 15_000;
        Date.now() < deadline;
        await new Promise((resolve) => setTimeout(resolve, 50))
      ) {
        const source = (await client.fetchJson("/api/xray")).sources.find((entry) => entry.name === sourceName);
        const [thread] = source ? await client.fetchJson(`/api/xray/threads?source=${source.id}`) : [];
        const { turns = [] } = thread ? await client.fetchJson(`/api/xray/threads/${thread.id}`) : {};
        if (turns.filter(({ durationMs }) => durationMs !== null).length >= turnCount)
          return { thread, turns: turns.reverse() };
      }
      throw new Error(`Timed out after 15 s waiting for ${turnCount} recorded turns from source "${sourceName}".`);
    },
  };
}

/**
 * Sends three main turns with tool calls and one subagent turn. The last turn changes the date in the system prompt,
 * which causes a cache miss.
 */
export async function runSampleSession(agent, upstream) {
  const buildSystemPrompt = (day) => [
    { type: "text", text: `x-anthropic-billing-header: ${randomUUID()}` },
    {
      type: "text",
      text: `${"Work with care.\n".repeat(900)}Today is January ${day}.\nRun the tests before you stop.`,
    },
  ];
  const tools = ["Read", "Grep"].map((name) => ({
    name,
    description: `${name} files. `.repeat(200),
    input_schema: { type: "object" },
  }));
  const messages = [
    {
      role: "user",
      content: [
        { type: "text", text: "<note>Primary working directory: /home/owner/thèse\n</note>" },
        { type: "text", text: "Fix the date parser" },
      ],
    },
  ];
  const runTurn = (day, mockResponse, options?, requestMessages = messages) => {
    upstream.enqueueResponse(mockResponse);
    return agent.sendTurn(
      buildMessagesRequest("", { system: buildSystemPrompt(day), tools, messages: requestMessages }),
      options,
    );
  };
  await runTurn(1, { text: "Looking.", toolCall: { name: "Read", input: { path: "dates.ts" } }, cache: "miss" });
  messages.push(
    { role: "assistant", content: [{ type: "tool_use", id: "t1", name: "Read", input: { path: "dates.ts" } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "t1", content: "export const quokka = 1;" }] },
  );
  await runTurn(1, { text: "Searching.", toolCall: { name: "Grep", input: { pattern: "parse" } }, cache: "hit" });
  await runTurn(1, { text: "Found two callers." }, { headers: { "x-claude-code-agent-id": "a1" } }, [
    { role: "user", content: "Find the callers" },
  ]);
  messages.push({ role: "assistant", content: "Searching." }, { role: "user", content: "Go on" });
  await runTurn(2, { text: "Fixed.", cache: "miss" });
  return agent.waitForRecordedTurns(4, "thèse");
}
