import { expect } from "vitest";
import { createAgentClient } from "./agent-client";

export const setApprovalRequired = (client, agent, isRequired) =>
  client.fetchJson(`/api/tokens/${agent.id}`, { method: "PATCH", body: { holding: isRequired } });

/**
 * Creates an agent whose requests require approval. It has no budget, because with a budget the proxy would add a price
 * limit to the request.
 */
export async function createApprovalAgent(client) {
  const agent = await createAgentClient(client, { dailyCapUsd: null });
  await setApprovalRequired(client, agent, true);
  return agent;
}

/**
 * Sends `body` and waits until the request is pending approval. `approve` resolves with the call that the simulator
 * received.
 */
export async function sendRequestForApproval({ client, upstream }, agent, body, options?) {
  const responsePromise = agent.sendTurn(body, options);
  const listPendingApprovals = async () =>
    (await client.fetchJson("/api/workspace")).holds.filter(({ name }) => name === agent.name);
  await expect.poll(listPendingApprovals, { interval: 5 }).toHaveLength(1);
  const path = `/api/holds/${(await listPendingApprovals())[0].id}`;
  return {
    path,
    ...(await client.fetchJson(path)),
    getJson: async () => (await client.fetchJson(`${path}?whole=true`)).json,
    async approve(approval = {}) {
      await client.fetchJson(path, { body: approval });
      expect(await responsePromise).toMatchObject({ status: 200 });
      return upstream.calls.at(-1);
    },
    async reject() {
      await client.fetchJson(path, { method: "DELETE" });
      await responsePromise;
    },
  };
}

/** Builds alternating user and assistant messages from `contents`. */
export const buildMessages = (...contents) =>
  contents.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));

export const buildToolExchange = (id, name, output) => [
  { role: "assistant", content: [{ type: "tool_use", id, name, input: {} }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: output }] },
];
