import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { AGENT_API_FORMATS, getLastMessageText, sendAgentResponse } from "./agent-api-formats";
import { KEEP_ALIVE_OPTIONS } from "./server-options";

/** Starts a mock Ollama server with a local chat model, an embedding model and a cloud model. */
export async function startOllama() {
  const ollama = {
    models: {
      "wren:latest": { capabilities: ["completion", "tools"] },
      "needle:latest": { capabilities: ["embedding"] },
      "albatross:cloud": { capabilities: ["completion"], remote_host: "https://example.com" },
    },
    /** Context length used for the compatibility routes, regardless of the request's options. */
    defaultContextLength: 4096,
    calls: [],
  };
  let loadedModel;
  const server = createServer(KEEP_ALIVE_OPTIONS, async (request, response) => {
    const rawBody = await readText(request);
    const body = JSON.parse(rawBody || "{}");
    const path = request.url.replace(/\?.*/, "");
    const sendJson = (status, json) => response.writeHead(status).end(JSON.stringify(json));
    if (path === "/api/tags")
      return sendJson(200, {
        models: Object.entries(ollama.models).map(([name, { remote_host }]) => ({ name, remote_host })),
      });
    if (path === "/api/ps") return sendJson(200, { models: loadedModel ? [loadedModel] : [] });
    if (!ollama.models[body.model]) return sendJson(404, { error: `model '${body.model}' not found` });
    if (path === "/api/show")
      return sendJson(200, {
        model_info: { "general.architecture": "llama", "llama.context_length": 131_072 },
        ...ollama.models[body.model],
      });
    loadedModel = {
      name: body.model,
      context_length: (path === "/api/chat" && body.options?.num_ctx) || ollama.defaultContextLength,
    };
    if (path === "/api/generate") return sendJson(200, { done: true, done_reason: "load" });

    const call = { id: `local-${ollama.calls.length}`, path, raw: rawBody, body, headers: request.headers };
    ollama.calls.push(call);
    const text = `Locally: ${getLastMessageText(body).slice(0, 40)}`;
    if (path.slice(3) in AGENT_API_FORMATS) return sendAgentResponse(path.slice(3), call, response, { text });
    response.write(`${JSON.stringify({ message: { role: "assistant", content: text }, done: false })}\n`);
    setTimeout(() => response.end(), 30);
    response.write(`${JSON.stringify({ done: true, done_reason: "stop", prompt_eval_count: 12, eval_count: 5 })}\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(ollama, {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => {
      server.closeAllConnections();
      void server.close();
    },
  });
}
