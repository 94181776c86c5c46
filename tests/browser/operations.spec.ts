import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../ops/programs.js";
import { MODELS } from "../simulator/catalog";
import { AppServer, PASSWORD } from "../support/app-server";
import { findFreePort } from "../support/free-port";
import { createChatPage, expect, test } from "./fixtures";

async function signInAtUrl(page, url) {
  await page.goto(url);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.locator("html[data-ready]").waitFor({ state: "attached" });
  return createChatPage(page);
}

/**
 * Starts nginx on `port` as a TLS proxy to `upstreamPort`, with buffering, compression and a 20-second read timeout.
 */
function startNginx(directory, port, upstreamPort) {
  const [keyPath, certificatePath] = [join(directory, "key.pem"), join(directory, "certificate.pem")];
  execFileSync(
    "openssl",
    [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-subj",
      "/CN=localhost",
      "-keyout",
      keyPath,
      "-out",
      certificatePath,
    ],
    { stdio: "ignore" },
  );
  const tempPathDirectives = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${directory}/${kind};`,
  );
  writeFileSync(
    join(directory, "nginx.conf"),
    `daemon off; master_process off; pid ${directory}/nginx.pid; events {}
    http { access_log off; ${tempPathDirectives.join(" ")} gzip on; gzip_types *; gzip_proxied any;
      server { listen 127.0.0.1:${port} ssl http2; ssl_certificate ${certificatePath}; ssl_certificate_key ${keyPath};
        location / { proxy_pass http://127.0.0.1:${upstreamPort}; proxy_http_version 1.1; proxy_read_timeout 20s;
          proxy_set_header Host $http_host; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; proxy_set_header X-Forwarded-Proto https; } } }`,
  );
  return {
    certificate: certificatePath,
    nginx: spawn(findProgram("nginx"), ["-e", "stderr", "-p", directory, "-c", "nginx.conf"], { stdio: "ignore" }),
  };
}

test.describe(() => {
  test.use({ ignoreHTTPSErrors: true });

  test("chat works through nginx with TLS, and a stream stays open through 40 seconds without deltas", async ({
    page,
    context,
    upstream,
  }) => {
    test.skip(!findProgram("nginx"), "nginx is not installed");
    const port = await findFreePort();
    const url = `https://localhost:${port}`;
    const server = await AppServer.createAndStart(upstream, { PUBLIC_URL: url, DEFAULT_MODEL: MODELS.swift });
    const { nginx, certificate } = startNginx(server.homeDirectory, port, server.env.PORT);
    try {
      await expect
        .poll(async () => (await server.runCli(["doctor"], { env: { NODE_EXTRA_CA_CERTS: certificate } })).stdout)
        .toMatch(/ok +Stream/);
      await page.request.post(`${url}/login/password`, {
        data: { password: "wrong" },
        headers: { origin: url, "x-forwarded-for": "203.0.113.9" },
      });
      expect(server.runSql("select bucket from sign_in_failures where bucket like 'network%'")).toEqual([
        { bucket: "network 127.0.0.1" },
      ]);

      const chat = await signInAtUrl(page, url);
      expect(await context.cookies()).toContainEqual(
        expect.objectContaining({ name: "__Host-spchat_session", secure: true, httpOnly: true, sameSite: "Lax" }),
      );
      const pendingCall = upstream.enqueueResponse({ text: "Before, ", pauseAt: "text", remainingText: "and after." });
      await chat.send("Through TLS");
      await expect(chat.answers).toContainText("Before,");
      const reconnectUrls = [];
      page.on("request", (request) => {
        if (request.url().endsWith("/events")) reconnectUrls.push(request.url());
      });
      await page.waitForTimeout(40_000);
      (await pendingCall).release();
      await expect(chat.answers).toContainText("Before, and after.");
      expect(reconnectUrls).toEqual([]);
    } finally {
      nginx.kill();
      await server.dispose();
    }
  });
});

test("a full disk produces an error message, preserves the draft and the running answer, and is recoverable", async ({
  page,
  upstream,
  server: fixtureServer,
}) => {
  const mountPoint = join(fixtureServer.homeDirectory, "disk");
  mkdirSync(mountPoint);
  test.skip(
    spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tmpfs", mountPoint]).status !== 0,
    "a small disk cannot be mounted here",
  );
  const server = await AppServer.createAndStart(upstream, {
    DATA_DIR: join(mountPoint, "data"),
    DEFAULT_MODEL: MODELS.swift,
  });
  try {
    const chat = await signInAtUrl(page, server.url);
    const pendingCall = upstream.enqueueResponse({
      text: "Paid for, ",
      pauseAt: "text",
      remainingText: "and kept. ".repeat(500),
    });
    await chat.send("While there is room");
    await expect(chat.answers).toContainText("Paid for,");
    // Truncates the WAL, so that the next write must allocate disk space instead of reusing pages.
    server.runSql("pragma wal_checkpoint(truncate)");
    expect(() => writeFileSync(join(mountPoint, "filler"), Buffer.alloc(9e6))).toThrow("ENOSPC");
    (await pendingCall).release();
    await expect(chat.answers).toContainText("and kept. ".repeat(499));

    await page.getByRole("link", { name: "New conversation" }).first().click();
    await chat.send("No room for this");
    await expect(page.getByRole("main").getByRole("alert")).toContainText("could not write to its disk");
    await page.reload();
    await expect(chat.composer).toHaveValue("No room for this");
    expect(upstream.findCalls("No room for this")).toEqual([]);
    expect(await server.runCli(["backup"])).toMatchObject({ status: 1, output: expect.stringContaining("have room") });

    rmSync(join(mountPoint, "filler"));
    await chat.getButton("Send").click();
    await expect(chat.answers).toContainText("You said: No room for this");
    await expect
      .poll(
        () =>
          server.runSql("select length(text) length, status from messages join generations using (id) order by seq")[0],
      )
      .toEqual({ length: 5010, status: "completed" });
    expect(server.runSql("pragma integrity_check")).toEqual([{ integrity_check: "ok" }]);
  } finally {
    await server.dispose();
    spawnSync("umount", [mountPoint]);
  }
});
