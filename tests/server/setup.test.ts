import { spawn } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { PASSWORD, ROOT_DIRECTORY } from "../support/app-server";
import { buildChatRequest, ApiClient } from "../support/api-client";
import { createUnstartedServer, createTestFixture } from "../support/test-fixture";

const getFileMode = (path) => (statSync(path).mode & 0o777).toString(8);

test("only the setup link printed to the console can set the first password, and only once", async () => {
  const { server } = await createUnstartedServer();
  await server.start();
  await expect.poll(() => server.output).toContain("/login#setup=");
  const token = /#setup=(\S+)/.exec(server.output)[1];
  const anonymousClient = new ApiClient(server);
  const submitSetup = (token, password) =>
    anonymousClient.fetch("/login/setup", { body: { token, password } }).then(({ status }) => status);

  expect(await (await anonymousClient.fetch("/login")).text()).not.toContain(token);
  expect(await submitSetup("guess", PASSWORD)).toBe(403);
  for (const weakPassword of ["short", "passwordpassword", "123456789012345"])
    expect(await submitSetup(token, weakPassword)).toBe(400);
  expect((await Promise.all([submitSetup(token, PASSWORD), submitSetup(token, PASSWORD)])).sort()).toEqual([200, 403]);
  await ApiClient.signIn(server);
  expect(server.runSql("select password_hash hash from owner")).toEqual([
    { hash: expect.stringMatching(/^\$argon2id\$v=19\$m=65536,t=3/) },
  ]);
  expect([getFileMode(server.dataDir), getFileMode(join(server.dataDir, "chat.db"))]).toEqual(["700", "600"]);
});

test("without a key or a terminal the app starts, and the console, the page and the chat API all name the missing variable", async () => {
  const { server, client } = await createTestFixture({ OPENROUTER_API_KEY: "" });
  const { message } = await client.fetchError("/api/chat", { body: buildChatRequest("Hi") });
  for (const outputText of [server.output, await (await client.fetch("/")).text(), message])
    expect(outputText).toMatch(/OPENROUTER_API_KEY.*npm run demo/);
});

test("on a TTY, serve prompts for the API key, validates it, and saves it in a .env with mode 600", async () => {
  const { server } = await createUnstartedServer({ OPENROUTER_API_KEY: "" });
  // `script` runs the command in a pseudo-terminal.
  const command = [process.execPath, join(ROOT_DIRECTORY, "bin/spchat.js"), "serve"];
  const args =
    process.platform === "darwin"
      ? ["-q", "/dev/null", ...command]
      : ["-qc", `exec ${command.map((part) => `'${part}'`).join(" ")}`, "/dev/null"];
  const terminalProcess = spawn("script", args, { cwd: server.homeDirectory, env: server.env });
  onTestFinished(() => terminalProcess.kill("SIGKILL"));
  let terminalOutput = "";
  terminalProcess.stdout.on("data", (data) => (terminalOutput += data));

  await expect.poll(() => terminalOutput).toContain("OpenRouter key");
  terminalProcess.stdin.write("sk-or-v1-wrong\r");
  await expect.poll(() => terminalOutput).toMatch(/will not let that key chat[^]*OpenRouter key/);
  terminalProcess.stdin.write(`${SIMULATOR_KEY}\r`);
  await expect.poll(() => terminalOutput).toContain("Serving");
  const envFile = join(server.homeDirectory, ".env");
  expect([readFileSync(envFile, "utf8").trim(), getFileMode(envFile)]).toEqual([
    `OPENROUTER_API_KEY=${SIMULATOR_KEY}`,
    "600",
  ]);
  expect(terminalOutput).not.toContain(SIMULATOR_KEY);

  // Closing the pseudo-terminal stops the server.
  terminalProcess.kill("SIGKILL");
  await expect
    .poll(() =>
      fetch(server.url).then(
        () => "serving",
        () => "gone",
      ),
    )
    .toBe("gone");
});

test(".env is parsed with a BOM, CRLF, quotes and comments, and environment variables take precedence", async () => {
  const { server } = await createUnstartedServer({ OPENROUTER_API_KEY: "" });
  const lines = [
    `\uFEFFOPENROUTER_API_KEY="${SIMULATOR_KEY}"`,
    `export DEFAULT_MODEL=${MODELS.pocket} # small`,
    "PORT=1",
    "PUBLIC_URL=",
  ];
  writeFileSync(join(server.homeDirectory, ".env"), lines.join("\r\n"));
  await server.runCli(["password"], { input: `${PASSWORD}\r\n` });
  const answer = await (await ApiClient.signIn(await server.start())).sendAndWait("Hi", { model: undefined });
  expect(answer.lastEvent.generation).toMatchObject({ status: "completed", modelId: MODELS.pocket });
});

test.for([
  ["PORT", "eighty"],
  ["PUBLIC_URL", "chat.example.com"],
  ["PUBLIC_URL", "https://example.com/chat"],
  ["OPENROUTER_BASE_URL", "ftp://127.0.0.1"],
  ["OPENROUTER_API_KEY", "two words"],
  ["DATA_DIR", "/dev/null/data"],
])("%s=%s fails with a one-line error that names the variable", async ([name, value]) => {
  const { server } = await createUnstartedServer({ [name]: value });
  expect(await server.runCli(["serve"])).toMatchObject({
    status: 1,
    output: expect.stringMatching(new RegExp(`^${name} .*\\n$`)),
  });
});

test("a port or data directory in use fails with a one-line error, and does not affect the running server", async () => {
  const { server, client, upstream } = await createTestFixture();
  const upstreamCall = upstream.enqueueResponse({ text: "Still ", pauseAt: "text", remainingText: "here" });
  const answer = await (await client.send("Hi")).waitForText("Still");

  expect((await server.runCli(["serve"], { env: { DATA_DIR: join(server.homeDirectory, "other") } })).output).toMatch(
    /^Port \d+ is already in use.*\n$/,
  );
  expect((await server.runCli(["serve"], { env: { PORT: "1" } })).output).toMatch(
    /^Another server is already using .*\n$/,
  );
  expect((await server.runCli(["unlock"])).status).toBe(0);
  expect((await client.fetchMessage(answer)).generation.status).toBe("streaming");
  (await upstreamCall).release();
  expect((await answer.waitForEnd()).text).toBe("Still here");
});

test("a database from a newer release is rejected and not modified", async () => {
  const { server } = await createUnstartedServer();
  await server.runCli(["password"], { input: PASSWORD });
  expect(server.runSql("pragma journal_mode")).toEqual([{ journal_mode: "wal" }]);
  server.runSql("insert into __drizzle_migrations (hash, created_at) values ('future', 9999999999999)");
  const readDatabaseBytes = () => readFileSync(join(server.dataDir, "chat.db"));
  const originalBytes = readDatabaseBytes();
  for (const command of ["serve", "unlock"])
    expect(await server.runCli([command])).toMatchObject({
      status: 1,
      output: expect.stringContaining("newer release"),
    });
  expect(readDatabaseBytes().equals(originalBytes)).toBe(true);
});
