import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { startOllama } from "../simulator/ollama";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { createUnstartedServer, createTestFixture } from "../support/test-fixture";

const LOCAL_MODEL_ID = "ollama/wren:latest";
const createAlias = (name, modelId) => ({ id: crypto.randomUUID(), name, modelId });

async function createOllamaFixture(env = {}) {
  const ollama = await startOllama();
  onTestFinished(ollama.stop);
  return { ollama, ...(await createTestFixture({ OLLAMA_URL: ollama.url, ...env })) };
}

/** Installs a stub `claude` executable that sends one request for each model in its arguments and environment. */
function installClaudeStub(server) {
  const binDirectory = join(server.homeDirectory, "bin");
  mkdirSync(binDirectory);
  writeFileSync(
    join(binDirectory, "claude"),
    `#!${process.execPath}
const { env, argv } = process;
const models = [argv[argv.indexOf("--model") + 1], ...Object.keys(env).filter((name) => /_MODEL$/.test(name)).map((name) => env[name])];
const ask = (model) => fetch(env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", headers: { authorization: "Bearer " + env.ANTHROPIC_AUTH_TOKEN }, body: JSON.stringify({ model, messages: [{ role: "user", content: "Hi" }] }) });
Promise.all(models.map(ask)).then((replies) => {
  console.log(JSON.stringify({ argv, env, statuses: replies.map((reply) => reply.status) }));
  process.exit(7);
});`,
    { mode: 0o755 },
  );
  return { PATH: `${binDirectory}:${server.env.PATH}` };
}

test("a local model costs nothing, has truncation disabled, and causes no request to OpenRouter", async () => {
  const { client, ollama, upstream, server } = await createOllamaFixture();
  await client.updateSettings({ autoTitles: true, helperModelId: MODELS.swift, dailyCapUsd: 0 });
  const answer = await client.sendAndWait("Private matter", { model: "wren" });
  expect((await client.fetchJson("/api/models")).models.filter(({ local }) => local)).toMatchObject([
    { id: LOCAL_MODEL_ID, contextLength: 32_768 },
  ]);
  expect([answer.text, answer.lastEvent.generation.cost]).toEqual([
    "Locally: Private matter",
    { confidence: "reported", usd: 0 },
  ]);
  await expect
    .poll(() => ollama.calls.map(({ body }) => body))
    .toMatchObject(Array(2).fill({ model: "wren:latest", truncate: false, options: { num_ctx: 32_768 } }));

  await client.updateSettings({ dailyCapUsd: null });
  delete ollama.models["wren:latest"];
  expect((await client.sendFollowUp(answer, "Removed?")).lastEvent).toMatchObject({ code: "MODEL_UNAVAILABLE" });
  ollama.stop();
  expect((await client.sendFollowUp(answer, "Down?")).lastEvent).toMatchObject({
    message: expect.stringContaining("Ollama is out of reach"),
  });
  expect([ollama.calls.length, upstream.calls.length]).toEqual([2, 0]);
  expect(server.output).not.toContain("uncaught");
});

test("with haiku mapped to a local model, Claude Code runs on Ollama and nothing reaches OpenRouter", async () => {
  const { client, ollama, upstream, server } = await createOllamaFixture();
  await client.updateSettings({
    defaultModelId: MODELS.sage,
    aliases: [createAlias("haiku", LOCAL_MODEL_ID), createAlias("opus", MODELS.sage)],
  });
  writeFileSync(join(server.homeDirectory, ".env"), `SPCHAT_URL=${upstream.url}\nSPCHAT_TOKEN=the-projects-own`);
  const { status, stdout } = await server.runCli(["run", "claude", "-p", "hi", "--model", "haiku"], {
    env: installClaudeStub(server),
  });
  const { argv, env, statuses } = JSON.parse(stdout);
  expect([status, statuses, argv.slice(-4)]).toEqual([7, Array(6).fill(200), ["--model", LOCAL_MODEL_ID, "-p", "hi"]]);
  expect([env.CLAUDE_CODE_MAX_CONTEXT_TOKENS, env.OPENROUTER_API_KEY, argv.join().includes("spchat_")]).toEqual([
    "4096",
    undefined,
    false,
  ]);
  expect(ollama.calls.map(({ body, headers }) => [body.model, body.provider, headers.authorization])).toEqual(
    Array(6).fill(["wren:latest", undefined, undefined]),
  );

  // A chat request leaves the model loaded with a larger context window than agent requests get.
  await client.sendAndWait("Load it", { model: LOCAL_MODEL_ID });
  const agent = await createAgentClient(client);
  expect(await agent.sendTurn(buildMessagesRequest("word ".repeat(5000), { model: "claude-haiku-5-5" }))).toMatchObject(
    {
      status: 400,
      text: expect.stringMatching(/prompt is too long.*OLLAMA_CONTEXT_LENGTH/),
    },
  );
  expect([ollama.calls.length, upstream.calls.length]).toEqual([7, 0]);
});

test("two concurrent spchat run commands share one server, and status lists both clients", async () => {
  const { server } = await createUnstartedServer({ DEFAULT_MODEL: MODELS.swift });
  expect((await server.runCli(["status"])).stdout).toContain("No server");
  const exitSignalPath = join(server.homeDirectory, "done");
  const shellScript = `touch "$0"; until [ -e ${exitSignalPath} ]; do sleep 0.1; done`;
  const cliRuns = ["one", "two"].map((name) =>
    server.runCli(["run", "--project", name, "--", "sh", "-c", shellScript, join(server.homeDirectory, name)]),
  );
  onTestFinished(
    async () => void process.kill(Number(/process (\d+)/.exec((await server.runCli(["status"])).stdout)[1]), "SIGKILL"),
  );
  await expect
    .poll(() => ["one", "two"].every((name) => existsSync(join(server.homeDirectory, name))), { timeout: 40_000 })
    .toBe(true);
  expect((await server.runCli(["status"])).stdout.match(/^sh\t\w+\t\S+/gm).sort()).toEqual([
    `sh\tone\t${MODELS.swift}`,
    `sh\ttwo\t${MODELS.swift}`,
  ]);
  writeFileSync(exitSignalPath, "");
  expect(await Promise.all(cliRuns)).toMatchObject([{ status: 0 }, { status: 0 }]);
  expect(statSync(join(server.homeDirectory, "one")).mode).toBe(statSync(exitSignalPath).mode);
  expect((await server.runCli(["status"])).stdout).toContain("no client");
  expect(server.runSql("select name from agent_tokens")).toEqual([{ name: "spchat run" }]);
});
