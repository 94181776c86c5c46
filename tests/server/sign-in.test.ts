import { expect, test } from "vitest";
import { PASSWORD } from "../support/app-server";
import { ApiClient } from "../support/api-client";
import { createTestFixture } from "../support/test-fixture";

const DAY_MS = 86_400_000;

function attemptSignIn(server, password, ipAddress, { cookie = "", device } = {}) {
  const headers = { cookie, "x-forwarded-for": ipAddress };
  return new ApiClient(server)
    .fetch("/login/password", { body: { password, device }, headers })
    .then(({ status }) => status);
}

test("behind HTTPS the cookie is Secure, HttpOnly, Lax and bound to the host, and only its hash is stored", async () => {
  const { server, client } = await createTestFixture({ PUBLIC_URL: "https://chat.example.com" });
  const response = await new ApiClient(server).fetch("/login/password", { body: { password: PASSWORD } });
  const [sessionCookie] = response.headers.getSetCookie();
  expect(sessionCookie).toMatch(
    /^__Host-spchat_session=[\w-]{43}; Max-Age=\d+; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
  );
  expect(response.headers.get("strict-transport-security")).toBe("max-age=31536000");
  expect(JSON.stringify(server.runSql("select * from sessions"))).not.toContain(/=([^;]+)/.exec(sessionCookie)[1]);
  // A sibling subdomain can set a cookie with the unprefixed name, but not one with the `__Host-` prefix.
  expect(
    (await client.fetch("/api/models", { headers: { cookie: client.cookie.replaceAll("__Host-", "") } })).status,
  ).toBe(401);
});

test("a session lasts 90 days from its last use", async () => {
  const { server, client } = await createTestFixture();
  const simulateIdleDays = (days) =>
    server.runSql("update sessions set last_used_at = last_used_at - ?", days * DAY_MS);
  for (const days of [89, 89]) {
    simulateIdleDays(days);
    const response = await client.fetch("/api/conversations");
    expect([response.status, response.headers.get("set-cookie")]).toEqual([200, expect.stringContaining("Max-Age=")]);
  }
  simulateIdleDays(91);
  expect((await client.fetch("/api/conversations")).status).toBe(401);
});

test("signing out ends that session and its streams, and no other", async () => {
  const { server, client } = await createTestFixture();
  const otherClient = await ApiClient.signIn(server);
  const changeStream = await client.openStream("/api/events");
  await client.fetchJson("/api/session", { method: "DELETE" });
  await changeStream.waitForEnd();
  expect([(await client.fetch("/api/models")).status, (await otherClient.fetch("/api/models")).status]).toEqual([
    401, 200,
  ]);
});

test("resetting the password while the server runs revokes all sessions, and the password matches in NFC and NFD", async () => {
  const { server, client } = await createTestFixture();
  const newPassword = "un été très doux à Québec";
  expect((await server.runCli(["password"], { input: "too short" })).status).toBe(1);
  expect((await server.runCli(["password"], { input: `${newPassword}\n` })).status).toBe(0);
  expect((await client.fetch("/api/models")).status).toBe(401);
  expect([
    await attemptSignIn(server, PASSWORD, "203.0.113.1"),
    await attemptSignIn(server, newPassword.normalize("NFD"), "203.0.113.1"),
  ]).toEqual([401, 200]);
});

test("an IP address is limited to five attempts, despite concurrency, a spoofed X-Forwarded-For or a restart", async () => {
  const { server } = await createTestFixture();
  const statuses = await Promise.all(
    Array.from({ length: 9 }, (_, index) =>
      attemptSignIn(server, "wrong", `198.51.100.${index}, 2001:db8:0:1::${index}`),
    ),
  );
  expect(statuses.sort()).toEqual([401, 401, 401, 401, 401, 429, 429, 429, 429]);
  await server.restart();
  expect([
    await attemptSignIn(server, PASSWORD, "2001:db8:0:1::ffff"),
    await attemptSignIn(server, PASSWORD, "2001:db8:0:2::1"),
  ]).toEqual([429, 200]);
});

test("unknown devices share one rate limit across IP addresses, which does not block a known device or the unlock link", async () => {
  const { server, client } = await createTestFixture();
  const exhaustRateLimit = () =>
    Promise.all(Array.from({ length: 24 }, (_, index) => attemptSignIn(server, "wrong", `203.0.113.${index}`)));
  expect((await exhaustRateLimit()).filter((status) => status === 401)).toHaveLength(20);
  expect(await attemptSignIn(server, PASSWORD, "192.0.2.1", { cookie: "spchat_device=made-up" })).toBe(429);
  expect(await attemptSignIn(server, PASSWORD, "203.0.113.1", { cookie: client.cookie })).toBe(200);

  const deviceToken = /#device=(\S+)/.exec((await server.runCli(["unlock"])).stdout)[1];
  expect(await attemptSignIn(server, PASSWORD, "192.0.2.1")).toBe(200);
  await exhaustRateLimit();
  expect([
    await attemptSignIn(server, PASSWORD, "192.0.2.2"),
    await attemptSignIn(server, PASSWORD, "192.0.2.2", { device: deviceToken }),
  ]).toEqual([429, 200]);
});
