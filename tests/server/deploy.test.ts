import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import * as plist from "plist";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { findProgram } from "../../ops/programs.js";
import { MacEnvironment } from "../mac/mac-environment";
import { Simulator, SIMULATOR_KEY } from "../simulator/simulator";
import { AppServer, PASSWORD, ROOT_DIRECTORY } from "../support/app-server";
import { readHistorySnapshot } from "../support/sample-exports";
import { ApiClient } from "../support/api-client";

const DEPLOY_DIRECTORY = "R&D's <apps>/chat";
const NGROK_TOKEN = "2simulated_ngrok#token";

let upstream, server, macEnvironment, client, deployHome;
const readDeployedFile = (name) => readFileSync(join(deployHome, name), "utf8");
const readAgentPlist = (name) =>
  plist.parse(
    readFileSync(join(macEnvironment.homeDirectory, `Library/LaunchAgents/ai.spboucher.chat.${name}.plist`), "utf8"),
  );
const listReleases = () => readdirSync(join(deployHome, "releases")).filter((name) => name !== "server.lock");
const getCurrentRelease = () => realpathSync(join(deployHome, "current"));
const getAppPid = () => macEnvironment.readLaunchdFile("ai.spboucher.chat.app");

function pushMigration(tag, statement) {
  const journal = JSON.parse(readFileSync(join(macEnvironment.remote.directory, "drizzle/meta/_journal.json"), "utf8"));
  const lastEntry = journal.entries.at(-1);
  journal.entries.push({ ...lastEntry, idx: lastEntry.idx + 1, when: lastEntry.when + 1, tag });
  macEnvironment.remote.commitFiles({
    "drizzle/meta/_journal.json": JSON.stringify(journal),
    [`drizzle/${tag}.sql`]: statement,
  });
}

beforeAll(async () => {
  upstream = await new Simulator().start();
  server = await AppServer.create(upstream, { PUBLIC_URL: "https://chat.example.com" });
  macEnvironment = new MacEnvironment(server.homeDirectory);
  deployHome = join(server.homeDirectory, DEPLOY_DIRECTORY);
  server.dataDir = join(deployHome, "data");
});

afterAll(async () => {
  macEnvironment.shutDown();
  await Promise.all([server.dispose(), upstream.stop()]);
});

test.skipIf(!findProgram("shellcheck"))("the script passes shellcheck", () => {
  expect(spawnSync("shellcheck", [join(ROOT_DIRECTORY, "ops/deploy.sh")], { encoding: "utf8" })).toMatchObject({
    status: 0,
    stdout: "",
  });
});

describe("consecutive deploys on one Mac", { timeout: 240_000 }, () => {
  test.for([
    ["an unsupported ngrok version", [], { NGROK_VERSION: "3.16.1" }, /ngrok 3\.16\.1.*3\.39 or later/],
    ["a free ngrok domain", ["--domain", "chat.ngrok-free.dev"], {}, /warning page/],
  ])("%s is rejected before any service starts", async ([, args, env, expectedMessage]) => {
    const result = await macEnvironment.deploy(["--dir", "rejected", ...args], {
      env: { OPENROUTER_BASE_URL: upstream.url, ...env },
    });
    expect(result).toEqual({ status: 1, output: expect.stringMatching(expectedMessage), calls: [] });
  });

  test("the first deploy prompts for three secrets and starts three launch agents", async () => {
    const { status, output, calls } = await macEnvironment.deploy(
      ["--dir", DEPLOY_DIRECTORY, "--domain", "chat.example.com"],
      {
        input: ["sk-or-v1-wrong", SIMULATOR_KEY, "too short", PASSWORD, NGROK_TOKEN, ""].join("\n"),
        env: { OPENROUTER_BASE_URL: upstream.url, OLLAMA_URL: upstream.url, PORT: server.env.PORT },
      },
    );
    expect(status, output).toBe(0);
    expect(calls).toEqual(["bootstrap app", "bootstrap ngrok", "bootstrap backup"]);
    for (const secret of [SIMULATOR_KEY, PASSWORD, NGROK_TOKEN])
      expect(output + readDeployedFile("logs/app.log")).not.toContain(secret);
    client = await ApiClient.signIn(server);
    expect((await client.sendAndWait("First")).text).toBe("You said: First");

    expect(readDeployedFile(".env")).toContain("PUBLIC_URL=https://chat.example.com\n");
    expect(readDeployedFile(".env")).toContain(`OLLAMA_URL=${upstream.url}\n`);
    expect(readDeployedFile("ngrok.yml")).toMatch(
      new RegExp(
        `authtoken: "${NGROK_TOKEN}"[^]*web_addr: false[^]*name: chat\\s+url: "https://chat.example.com"[^]*url: "http://127.0.0.1:${server.env.PORT}"`,
      ),
    );
    expect([".env", "ngrok.yml", "data"].map((name) => statSync(join(deployHome, name)).mode & 0o077)).toEqual([
      0, 0, 0,
    ]);
    await expect.poll(() => readDeployedFile("logs/ngrok.log")).toBe(`start chat --config ${deployHome}/ngrok.yml\n`);
    expect(readAgentPlist("app")).toMatchObject({
      KeepAlive: true,
      ExitTimeOut: 45,
      ProgramArguments: expect.arrayContaining(["--keep-awake"]),
    });

    const {
      ProgramArguments: [program, ...args],
      WorkingDirectory: cwd,
    } = readAgentPlist("backup");
    const nightlyBackupPath = execFileSync(program, args, {
      cwd,
      env: { HOME: macEnvironment.homeDirectory },
      encoding: "utf8",
    })
      .trim()
      .split("\n")
      .at(-1);
    expect([
      nightlyBackupPath.startsWith(join(deployHome, "backups")),
      existsSync(join(nightlyBackupPath, "chat.db")),
    ]).toEqual([true, true]);
    expect(execFileSync(join(deployHome, "spchat"), ["usage"], { env: macEnvironment.env, encoding: "utf8" })).toMatch(
      /Requests +[12]/,
    );
  });

  test("an upgrade prompts for nothing, waits for a running generation, and migrates while the tunnel is stopped", async () => {
    const previousRelease = getCurrentRelease();
    pushMigration("added", "create table added (id integer)");
    const upstreamCall = upstream.enqueueResponse(
      { text: "Before, ", pauseAt: "text", remainingText: "and after." },
      "Across",
    );
    const answer = await (await client.send("Across")).waitForText("Before");
    const deployPromise = macEnvironment.deploy();
    await expect.poll(() => readDeployedFile("logs/app.log"), { timeout: 200_000 }).toContain("stopping");
    (await upstreamCall).release();

    const { status, output, calls } = await deployPromise;
    expect(status, output).toBe(0);
    expect(calls).toEqual([
      "bootout app",
      "bootout ngrok",
      "bootout backup",
      "bootstrap app",
      "bootstrap ngrok",
      "bootstrap backup",
    ]);
    expect(getCurrentRelease()).not.toBe(previousRelease);
    expect(server.runSql("select * from added")).toEqual([]);
    expect(await client.fetchMessage(answer)).toMatchObject({
      text: "Before, and after.",
      generation: { status: "completed" },
    });
  });

  test("a failed health check rolls back the data and the release", async () => {
    const previousState = {
      release: getCurrentRelease(),
      releases: listReleases(),
      history: readHistorySnapshot(server),
    };
    const previousEnvFile = readDeployedFile(".env");
    pushMigration("ruinous", "drop table generations");
    const { status, output, calls } = await macEnvironment.deploy(["--domain", "new.example.com"]);
    expect(readDeployedFile(".env")).toBe(previousEnvFile);
    expect([status, output]).toEqual([
      1,
      expect.stringMatching(/failed its health check[^]*previous release is running again/),
    ]);
    expect(calls).toEqual([
      "bootout app",
      "bootout ngrok",
      "bootout backup",
      "bootstrap app",
      "bootstrap ngrok",
      "bootstrap backup",
    ]);
    expect({ release: getCurrentRelease(), releases: listReleases(), history: readHistorySnapshot(server) }).toEqual(
      previousState,
    );
    await expect.poll(() => client.sendAndWait("Again").then(({ text }) => text, String)).toBe("You said: Again");
  });

  test("a failed build does not affect the running app", async () => {
    const previousState = [getAppPid(), getCurrentRelease(), listReleases()];
    macEnvironment.remote.commitFiles({ "src/cli/main.ts": "this is not ( TypeScript" });
    expect(await macEnvironment.deploy()).toEqual({
      status: 1,
      output: expect.stringContaining("The build failed"),
      calls: [],
    });
    expect([getAppPid(), getCurrentRelease(), listReleases()]).toEqual(previousState);
    expect((await client.sendAndWait("Still")).text).toBe("You said: Still");
  });
});
