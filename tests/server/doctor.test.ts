import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { PASSWORD } from "../support/app-server";
import { createUnstartedServer, createTestFixture } from "../support/test-fixture";

async function runDoctor(server, env = {}) {
  const { stdout, status } = await server.runCli(["doctor"], { env });
  const checkEntries = stdout
    .trim()
    .split("\n")
    .map((line) => [line.slice(6, 21).trim(), `${line.slice(0, 6).trim()}: ${line.slice(21)}`]);
  return { status, ...Object.fromEntries(checkEntries) };
}

async function startProxy(handleRequest) {
  const proxy = createServer(handleRequest);
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return `http://127.0.0.1:${proxy.address().port}`;
}

const matchPattern = (pattern) => expect.stringMatching(pattern);

test("a healthy installation passes, and the temporary session is deleted", async () => {
  const { server } = await createTestFixture();
  await server.runCli(["backup"]);
  expect(await runDoctor(server)).toMatchObject({
    ...{
      status: 0,
      Configuration: matchPattern(/^ok/),
      Key: matchPattern(/^ok/),
      Database: matchPattern(/^ok/),
      Backup: matchPattern(/^ok/),
      Stream: matchPattern(/^ok/),
    },
    "Backup volume": matchPattern(/^warn.*another drive/),
  });
  expect(server.runSql("select 1 from sessions")).toHaveLength(1);
});

test("each failed check prints a corrective action", async () => {
  const { server } = await createTestFixture();
  writeFileSync(join(server.homeDirectory, ".env"), "", { mode: 0o644 });
  writeFileSync(join(server.homeDirectory, "pmset"), "#!/bin/sh\nprintf ' displaysleep 0\\n sleep   10\\n'", {
    mode: 0o755,
  });
  const bufferingProxyUrl = await startProxy(async ({ url, headers }, response) => {
    const serverResponse = await fetch(server.url + url, { headers: { cookie: headers.cookie } });
    const responseBody = await serverResponse.text();
    response
      .writeHead(serverResponse.status, { "content-type": serverResponse.headers.get("content-type") })
      .end(responseBody);
  });
  expect(
    await runDoctor(server, {
      OPENROUTER_API_KEY: "sk-or-v1-wrong",
      PUBLIC_URL: bufferingProxyUrl,
      PATH: server.homeDirectory,
    }),
  ).toMatchObject({
    status: 1,
    Configuration: matchPattern(/^FAIL.*chmod 600/),
    Key: matchPattern(/^FAIL.*OPENROUTER_API_KEY/),
    Sleep: matchPattern(/^FAIL.*pmset/),
    Backup: matchPattern(/^FAIL.*spchat backup/),
    Stream: matchPattern(/^FAIL.*all at once.*buffering/),
  });

  const failingTunnelUrl = await startProxy((_, response) =>
    response.writeHead(404, { "ngrok-error-code": "ERR_NGROK_3200" }).end(),
  );
  expect((await runDoctor(server, { PUBLIC_URL: failingTunnelUrl })).Stream).toMatch(
    /^FAIL.*ERR_NGROK_3200.*ngrok.log/,
  );
  const freeTunnelUrl = await startProxy(({ headers }, response) =>
    response
      .writeHead(200, headers["user-agent"].startsWith("Mozilla") ? { "ngrok-error-code": "ERR_NGROK_6024" } : {})
      .end(),
  );
  expect((await runDoctor(server, { PUBLIC_URL: freeTunnelUrl })).Stream).toMatch(/^FAIL.*warning page.*paid plan/);
  await server.stop();
  expect((await runDoctor(server)).Stream).toMatch(/^FAIL.*Start the app/);
});

test("a missing or corrupt database and a UTF-16 .env are reported and not modified", async () => {
  const { server } = await createUnstartedServer();
  expect((await runDoctor(server)).Database).toMatch(/^FAIL.*DATA_DIR/);
  await server.runCli(["unlock"]);
  writeFileSync(join(server.dataDir, "chat.db"), "ruined".repeat(1000));
  expect(await runDoctor(server)).toMatchObject({
    Database: matchPattern(/^FAIL.*Restore/),
    Stream: matchPattern(/^skip/),
  });
  writeFileSync(join(server.homeDirectory, ".env"), Buffer.from("\uFEFFPORT=1", "utf16le"));
  expect((await runDoctor(server)).Configuration).toMatch(/^FAIL.*UTF-8/);
});

test("the log is JSON, with no prompt and no secret", async () => {
  const { server, client, upstream } = await createTestFixture();
  await client.sendAndWait("Private words");
  void upstream.enqueueResponse({ errorResponse: "bad-key" });
  await client.sendAndWait("Private words");
  await client.fetch("/api/chat", { body: "Private words, not JSON" });
  await server.stop("SIGTERM");
  const logRecords = server.output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(logRecords.filter(({ msg, time, level }) => msg === "generation ended" && time && level)).toHaveLength(2);
  for (const secret of ["Private", SIMULATOR_KEY, PASSWORD, /=([^;]+)/.exec(client.cookie)[1]])
    expect(server.output).not.toContain(secret);
});
