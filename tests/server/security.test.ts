import { generateSync } from "otplib";
import { expect, test } from "vitest";
import { PASSWORD } from "../support/app-server";
import { ApiClient } from "../support/api-client";
import { createTestFixture } from "../support/test-fixture";

const attemptSignIn = (server, body) =>
  new ApiClient(server)
    .fetch("/login/password", { body: { password: PASSWORD, ...body } })
    .then(({ status }) => status);

test("one-time codes and recovery codes each work once, and invalid codes count toward the rate limit", async () => {
  const { server, client } = await createTestFixture();
  expect(await client.fetchError("/api/security/totp", { body: { password: "wrong" } })).toMatchObject({
    code: "WRONG_PASSWORD",
  });
  const { secret, uri } = await client.fetchJson("/api/security/totp", { body: { password: PASSWORD } });
  expect([uri.startsWith("otpauth://totp/"), await attemptSignIn(server)]).toEqual([true, 200]);
  const nowSeconds = Math.floor(Date.now() / 1000);
  const [usedCode, nextCode] = [nowSeconds, nowSeconds + 30].map((epoch) => generateSync({ secret, epoch }));
  const { recoveryCodes } = await client.fetchJson("/api/security/totp", { method: "PATCH", body: { code: usedCode } });
  expect(JSON.stringify(server.runSql("select * from recovery_codes"))).not.toContain(recoveryCodes[0].slice(0, 6));

  const statuses = [];
  for (const code of [
    undefined,
    usedCode,
    nextCode,
    nextCode,
    recoveryCodes[0].toUpperCase(),
    recoveryCodes[0],
    "1",
    "2",
    "3",
    "4",
    recoveryCodes[1],
  ])
    statuses.push(await attemptSignIn(server, { code }));
  expect(statuses).toEqual([401, 401, 200, 401, 200, 401, 401, 401, 401, 401, 429]);

  await server.runCli(["password", "--remove-totp"], { input: PASSWORD });
  expect(await attemptSignIn(server)).toBe(200);
});

test("changing the password requires the current password and revokes the other sessions", async () => {
  const { server, client } = await createTestFixture();
  const otherClient = await ApiClient.signIn(server);
  const newPassword = "quiet harbor seven lamps";
  expect(await client.fetchError("/api/security/password", { body: { password: "wrong", newPassword } })).toMatchObject(
    {
      code: "WRONG_PASSWORD",
    },
  );
  await otherClient.fetchJson("/api/tokens", { body: { name: "Left behind" } });
  server.runSql(
    "insert into passkeys (id, name, credential_id, public_key, counter, created_at) values ('a', 'b', 'c', x'00', 0, 0)",
  );
  await client.fetchJson("/api/security/password", { body: { password: PASSWORD, newPassword } });
  expect([await client.fetchJson("/api/tokens"), (await client.fetchJson("/api/security")).passkeys]).toEqual([[], []]);
  expect(await otherClient.fetchError("/api/security")).toMatchObject({ code: "SESSION_ENDED" });
  expect([
    (await client.fetchJson("/api/security")).devices.length,
    await attemptSignIn(server),
    await attemptSignIn(server, { password: newPassword }),
  ]).toEqual([1, 401, 200]);
});

test("revoking a device closes its streams, and leaves its answer running", async () => {
  const { server, client, upstream } = await createTestFixture();
  const revokedClient = await ApiClient.signIn(server);
  void upstream.enqueueResponse({ text: "Half", pauseAt: "text" });
  const streams = [await revokedClient.send("Mine"), await revokedClient.openStream("/api/events")];
  const { id } = (await client.fetchJson("/api/security")).devices.find(({ current }) => !current);
  await client.fetchJson(`/api/security/devices/${id}`, { method: "DELETE" });
  await Promise.all(streams.map((stream) => stream.waitForEnd()));
  expect((await client.getConversation(streams[0])).conversation.running).toBe(true);
});
