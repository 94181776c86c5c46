import { strict as assert } from "node:assert";
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { copyAsRepository } from "../mac/mac-environment";
import { Simulator } from "../simulator/simulator";
import { AppServer, PASSWORD, ROOT_DIRECTORY } from "./app-server";
import { ApiClient } from "./api-client";
import { createRotatedJpeg } from "./sample-files";

// Omits the variables set by an outer "npm run", which identify this checkout as the project.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|command|config_local_prefix)/.test(name)),
);
const runNpm = (cwd, ...args) => promisify(execFile)("npm", args, { cwd, env, maxBuffer: 1e8 });

async function createPackageSpec(source, homeDirectory) {
  if (source === "git") return `git+file://${copyAsRepository(join(homeDirectory, "repository")).directory}`;
  return join(
    homeDirectory,
    (await runNpm(ROOT_DIRECTORY, "pack", "--pack-destination", homeDirectory)).stdout.trim().split("\n").at(-1),
  );
}

/** Installs the package outside the checkout from `source` ("pack" or "git"), and runs a chat smoke test against it. */
export async function verifyPackageInstall(source) {
  const upstream = await new Simulator().start();
  const server = await AppServer.create(upstream);
  try {
    const projectDirectory = join(server.homeDirectory, "project");
    mkdirSync(projectDirectory);
    writeFileSync(join(projectDirectory, "package.json"), "{}");
    await runNpm(
      projectDirectory,
      "install",
      "--no-audit",
      "--prefer-offline",
      await createPackageSpec(source, server.homeDirectory),
    );

    server.command = [join(projectDirectory, "node_modules/.bin/spchat")];
    assert.equal((await server.runCli(["password"], { input: PASSWORD })).status, 0);
    const client = await ApiClient.signIn(await server.start());
    const html = await (await client.fetch("/")).text();
    for (const path of [
      ...html.match(/\/_next\/static\/[\w/.~-]+/g),
      "/sw.js",
      "/manifest.webmanifest",
      "/icons/icon.svg",
      "/settings",
      "/api/export",
    ])
      assert.equal((await client.fetch(path)).status, 200, path);
    const answer = await client.sendAndWait("Installed", {
      files: [await client.uploadFile("photo.jpg", await createRotatedJpeg())],
    });
    await server.restart("SIGTERM");
    assert.match((await client.fetchMessage(answer)).text, /^You said: Installed/);
    await client.fetchJson("/api/backups", { method: "POST" });
  } finally {
    await Promise.all([server.dispose(), upstream.stop()]);
  }
}
