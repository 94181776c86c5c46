import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, globSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createHttpServer } from "@/cli/server/http-server";
import { MAX_FILE_BYTES } from "@/protocol/files";
import { MODELS } from "../simulator/catalog";
import { PASSWORD, ROOT_DIRECTORY } from "../support/app-server";
import { ApiClient } from "../support/api-client";
import { createRotatedJpeg } from "../support/sample-files";
import { createUnstartedServer, createTestFixture } from "../support/test-fixture";

test("a server in a checkout keeps working while its build and packages are replaced", async () => {
  const { server } = await createUnstartedServer();
  const checkoutDirectory = join(server.homeDirectory, "checkout");
  const shouldCopy = (path) => !/\.next\/(cache|dev)/.test(path);
  for (const name of [
    "bin",
    "ops",
    "src",
    "dist",
    ".next",
    "drizzle",
    "public",
    "package.json",
    "package-lock.json",
    "tsconfig.json",
  ])
    cpSync(join(ROOT_DIRECTORY, name), join(checkoutDirectory, name), { recursive: true, filter: shouldCopy });
  symlinkSync(join(ROOT_DIRECTORY, "node_modules"), join(checkoutDirectory, "node_modules"));
  server.command = [process.execPath, join(checkoutDirectory, "bin/spchat.js")];
  await server.runCli(["password"], { input: PASSWORD });
  const client = await ApiClient.signIn(await server.start());

  // Simulates a `git pull` that changes the converter, followed by `npm run cli`.
  appendFileSync(join(checkoutDirectory, "src/lib/workers/converter-process.ts"), "process.exit(1);\n");
  execFileSync(process.execPath, [join(checkoutDirectory, "ops/task.js"), "cli", "usage"], { env: server.env });
  // Simulates the first steps of `next build` and `npm ci`, which delete these directories.
  for (const name of [".next", "node_modules"]) rmSync(join(checkoutDirectory, name), { recursive: true });

  expect(
    (await client.sendAndWait("Photo", { files: [await client.uploadFile("photo.jpg", await createRotatedJpeg())] }))
      .text,
  ).toMatch(/^You said/);
  const pageHtml = await (await client.fetch("/settings")).text();
  for (const path of [/\/_next\/static\/[\w/.~-]+\.js/.exec(pageHtml)[0], "/icons/icon.svg", "/api/export"])
    expect((await client.fetch(path)).status, path).toBe(200);

  // The next start runs the new build, and deletes the previous build.
  await server.stop();
  for (const name of [".next", "node_modules"]) symlinkSync(join(ROOT_DIRECTORY, name), join(checkoutDirectory, name));
  await server.start();
  await expect(client.uploadFile("a.txt", "Text")).rejects.toThrow(/crashed its reader/);
  expect(globSync(".builds/*/*/dist", { cwd: checkoutDirectory })).toHaveLength(1);
});

test("the request timeout allows the largest upload at 10 kB/s, and the header timeout stays short", () => {
  expect(createHttpServer()).toMatchObject({
    requestTimeout: expect.toSatisfy((timeoutMs) => timeoutMs >= (MAX_FILE_BYTES / 10_000) * 1000),
    headersTimeout: 60_000,
  });
});

test("Claude Code uses the token and URL of spchat run, regardless of its user settings", async () => {
  const { server } = await createTestFixture({ DEFAULT_MODEL: MODELS.sage });
  const binDirectory = join(server.homeDirectory, "bin");
  const cloudProviderVariables = ["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"].map(
    (name) => `CLAUDE_CODE_USE_${name}`,
  );
  const userEnv = {
    ANTHROPIC_AUTH_TOKEN: "stale",
    ...Object.fromEntries(cloudProviderVariables.map((name) => [name, "1"])),
  };
  mkdirSync(binDirectory);
  // Resolves variables as Claude Code does: the last --settings, then the user's settings file, then the environment.
  writeFileSync(
    join(binDirectory, "claude"),
    `#!${process.execPath}
const fs = require("node:fs");
const source = process.argv[process.argv.lastIndexOf("--settings") + 1];
const settings = JSON.parse(source.startsWith("{") ? source : fs.readFileSync(source, "utf8"));
const env = { ...process.env, ...${JSON.stringify(userEnv)}, ...settings.env };
fetch(env.ANTHROPIC_BASE_URL + "/v1/models", { headers: { authorization: "Bearer " + env.ANTHROPIC_AUTH_TOKEN } })
  .then(({ status }) => console.log(JSON.stringify({ status, env, settings, source, mode: fs.existsSync(source) && fs.statSync(source).mode })));`,
    { mode: 0o755 },
  );
  const ownerSettings = JSON.stringify({ theme: "dark", env: { EDITOR: "vi" } });
  const { stdout } = await server.runCli(["run", "claude", "--settings", ownerSettings], {
    env: { PATH: `${binDirectory}:${server.env.PATH}` },
  });
  const { status, env, settings, source, mode } = JSON.parse(stdout);
  expect([status, cloudProviderVariables.filter((name) => env[name]), settings.theme, env.EDITOR]).toEqual([
    200,
    [],
    "dark",
    "vi",
  ]);
  expect([mode & 0o077, existsSync(source)]).toEqual([0, false]);
});
