import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateSync } from "otplib";
import { expect, onTestFinished, test } from "vitest";
import { DAY_MS } from "@/protocol/time";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { PASSWORD, ROOT_DIRECTORY } from "../support/app-server";
import { findFilesContaining } from "../support/file-search";
import { ApiClient } from "../support/api-client";
import { createTestFixture } from "../support/test-fixture";

const NEW_PASSWORD = "copper valley window thistle";

const createCrashOptions = (crashPoint) => ({
  env: {
    NODE_OPTIONS: `--import "${join(ROOT_DIRECTORY, "tests/support/inject-crash.js")}"`,
    CRASH_AT: String(crashPoint),
  },
});
const listTitles = (server) => server.runSql("select title from conversations order by seq").map(({ title }) => title);
const getSignInStatus = async (server, body) => (await new ApiClient(server).fetch("/login/password", { body })).status;

function setBackupAge(path, ageDays) {
  const metadataPath = join(path, "backup.json");
  const metadata = JSON.parse(readFileSync(metadataPath, "utf8"));
  writeFileSync(metadataPath, JSON.stringify({ ...metadata, takenAt: Date.now() - ageDays * DAY_MS }));
  return path;
}

/**
 * Fills every retention slot with weekly copies of a new backup, then runs one more backup to apply the retention
 * policy.
 */
async function simulateWeeklyBackups(server) {
  const path = await server.backUp();
  for (let week = 1; week <= 12; week++) {
    cpSync(path, `${path}-${week}`, { recursive: true });
    setBackupAge(`${path}-${week}`, week * 7);
  }
  return server.runCli(["backup"]);
}

async function enableTotp(client) {
  const { secret } = await client.fetchJson("/api/security/totp", { body: { password: PASSWORD } });
  const body = { code: generateSync({ secret }) };
  return (await client.fetchJson("/api/security/totp", { method: "PATCH", body })).recoveryCodes;
}

test("retention keeps the last backup of a lost database and the last backup before a restore, and deletes the other expired backups", async () => {
  const { server, client } = await createTestFixture();
  const deletedAnswer = await client.sendAndWait("Deleted on purpose");
  const oldAnswer = await client.sendAndWait("Old history");
  const deletedBranch = await client.sendFollowUp(oldAnswer, "Deleted branch");
  const backupBeforeDeletions = setBackupAge(await server.backUp(), 400);
  await client.fetchJson(`/api/messages/${deletedBranch.request.messageId}`, { method: "DELETE" });
  await client.fetchJson(`/api/conversations/${deletedAnswer.request.conversationId}`, { method: "DELETE" });
  server.runSql("update conversations set deleted_at = 1 where deleted_at is not null");
  await server.restart();
  await expect.poll(() => listTitles(server)).toEqual(["Old history"]);
  const lostDatabaseBackup = setBackupAge(await server.backUp(), 300);

  await server.stop();
  rmSync(server.dataDir, { recursive: true });
  await server.runCli(["password"], { input: PASSWORD });
  const newClient = await ApiClient.signIn(await server.start());
  const answer = await newClient.sendAndWait("New history");
  const restorePoint = setBackupAge(await server.backUp(), 250);
  await newClient.sendFollowUp(answer, "Written after the restore point");
  const backupBeforeRestore = setBackupAge(await server.backUp(), 200);
  await server.stop();
  await server.runCli(["restore", restorePoint]);

  const { stdout } = await simulateWeeklyBackups(server);
  expect([backupBeforeDeletions, lostDatabaseBackup, restorePoint, backupBeforeRestore].map(existsSync)).toEqual([
    false,
    true,
    false,
    true,
  ]);
  expect(stdout).toContain(`Kept ${lostDatabaseBackup}`);
});

test("a restore killed before any of its renames leaves either all of the old data or all of the backup's", async () => {
  const { server, client } = await createTestFixture();
  await client.sendAndWait("Before", { files: [await client.uploadFile("before.txt", "Before")] });
  const backupPath = await server.backUp();
  await client.sendAndWait("After", { files: [await client.uploadFile("after.txt", "After")] });
  await server.stop();
  const originalDirectory = join(server.homeDirectory, "original");
  renameSync(server.dataDir, originalDirectory);

  const outcomes = new Set();
  for (let renameIndex = 1, status = null; status === null; renameIndex++) {
    rmSync(server.dataDir, { recursive: true, force: true });
    cpSync(originalDirectory, server.dataDir, { recursive: true });
    ({ status } = await server.runCli(["restore", backupPath], createCrashOptions(renameIndex)));
    await server.start();
    await server.stop();
    const uploadDirectory = join(server.dataDir, "uploads");
    const uploads = readdirSync(uploadDirectory).map((id) => readFileSync(join(uploadDirectory, id), "utf8"));
    outcomes.add(`${listTitles(server)} with ${uploads.sort().reverse()}`);
    expect(readdirSync(server.dataDir).filter((name) => name.startsWith("restor"))).toEqual([]);
  }
  expect([...outcomes]).toEqual(["Before,After with Before,After", "Before with Before"]);
});

test("a restore merges the backup's starred recordings with existing ones, and replaces a corrupt recordings database", async () => {
  const { server, client } = await createTestFixture();
  const recordTurn = async (text) => {
    const agent = await createAgentClient(client);
    await agent.sendTurn(buildMessagesRequest(text));
    const { thread, turns } = await agent.waitForRecordedTurns(1);
    return { threadPath: `/api/xray/threads/${thread.id}`, turnId: turns[0].id };
  };
  const readRequest = async ({ turnId }) => (await client.fetch(`/api/xray/turns/${turnId}/raw?part=request`)).text();
  const starredTurn = await recordTurn("Starred pangolin");
  await client.fetchJson(starredTurn.threadPath, { method: "PATCH", body: { starred: true } });
  await expect.poll(() => client.fetchJson(starredTurn.threadPath)).toMatchObject({ thread: { starred: true } });
  const backupPath = await server.backUp();
  await server.stop("SIGTERM");
  rmSync(join(server.dataDir, "recordings.db"));
  await server.start();
  const newerTurn = await recordTurn("Newer walrus");

  await server.stop("SIGTERM");
  for (let attempt = 0; attempt < 2; attempt++) await server.runCli(["restore", backupPath]);
  await server.start();
  expect(await client.fetchJson(starredTurn.threadPath)).toMatchObject({
    thread: { starred: true },
    turns: [{ id: starredTurn.turnId }],
  });
  expect(await readRequest(starredTurn)).toContain("Starred pangolin");
  expect(await readRequest(newerTurn)).toContain("Newer walrus");
  expect(JSON.stringify(await client.fetchJson("/api/xray/search", { body: { query: "pangolin" } }))).toContain(
    starredTurn.turnId,
  );

  await server.stop("SIGTERM");
  writeFileSync(join(server.dataDir, "recordings.db"), "corrupt".repeat(1000));
  await server.start();
  const report = await server.runCli(["doctor"]);
  expect([report.status, report.stdout.match(/^FAIL +\w+/gm)]).toEqual([1, ["FAIL  Recordings"]]);
  await server.stop();
  await server.runCli(["restore", backupPath]);
  await server.start();
  expect(await readRequest(starredTurn)).toContain("Starred pangolin");
});

test("a missing BACKUP_DIR is created only on first use, and not when its drive is unmounted", async () => {
  const { server } = await createTestFixture();
  const mountPoint = join(server.homeDirectory, "drive");
  server.env.BACKUP_DIR = join(mountPoint, "backups");
  const expectedFailure = { status: 1, output: expect.stringMatching(/BACKUP_DIR.*Mount/) };
  expect(await server.runCli(["backup"])).toMatchObject(expectedFailure);
  expect(existsSync(mountPoint)).toBe(false);

  mkdirSync(mountPoint);
  await server.backUp();
  // Simulates an unmounted drive whose empty mount point still exists.
  renameSync(mountPoint, `${mountPoint}-unmounted`);
  mkdirSync(mountPoint);
  expect(await server.runCli(["backup"])).toMatchObject(expectedFailure);
  expect(readdirSync(mountPoint)).toEqual([]);
  expect((await server.runCli(["doctor"])).stdout).toMatch(/^FAIL +Backup volume.*Mount/m);
});

const hasSecondVolume = existsSync("/dev/shm") && statSync("/dev/shm").dev !== statSync(tmpdir()).dev;

test.skipIf(!hasSecondVolume)("a BACKUP_DIR that has fallen back to the data's volume is rejected", async () => {
  const { server } = await createTestFixture();
  const secondVolumeDirectory = mkdtempSync("/dev/shm/spchat-");
  onTestFinished(() => rmSync(secondVolumeDirectory, { recursive: true }));
  server.env.BACKUP_DIR = join(server.homeDirectory, "mount-point");
  symlinkSync(secondVolumeDirectory, server.env.BACKUP_DIR);
  await server.backUp();
  rmSync(server.env.BACKUP_DIR);
  mkdirSync(server.env.BACKUP_DIR);
  expect(await server.runCli(["backup"])).toMatchObject({
    status: 1,
    output: expect.stringContaining("was on another drive"),
  });
});

test("a temporary conversation persists neither after a killed backup nor in the data that a restore replaces", async () => {
  const { server, client } = await createTestFixture();
  const { request } = await client.sendAndWait("Confidential axolotl", { temporary: true });
  expect((await server.runCli(["backup"], createCrashOptions("snapshot"))).status).toBeNull();
  expect(findFilesContaining("axolotl", join(server.homeDirectory, "backups"))).toEqual([]);
  await client.fetchJson(`/api/conversations/${request.conversationId}`, { method: "DELETE" });
  await expect.poll(() => findFilesContaining("axolotl", server.homeDirectory)).toEqual([]);

  const backupPath = await server.backUp();
  expect(readdirSync(join(server.homeDirectory, "backups"))).toHaveLength(1);
  await client.sendAndWait("Confidential axolotl", {
    temporary: true,
    files: [await client.uploadFile("a.txt", "axolotl notes")],
  });
  await server.stop();
  expect((await server.runCli(["restore", backupPath])).status).toBe(0);
  expect(findFilesContaining("axolotl", server.homeDirectory)).toEqual([]);
});

test("a restore over a readable database preserves the current credentials", async () => {
  const { server, client } = await createTestFixture();
  const [usedCode, unusedCode] = await enableTotp(client);
  const revokedAgent = await createAgentClient(client);
  const backupPath = await server.backUp();
  expect(await getSignInStatus(server, { password: PASSWORD, code: usedCode })).toBe(200);
  await client.fetchJson("/api/security/password", { body: { password: PASSWORD, newPassword: NEW_PASSWORD } });
  const newerAgent = await createAgentClient(client);

  await server.stop();
  await server.runCli(["restore", backupPath]);
  await server.start();
  expect({
    oldPassword: await getSignInStatus(server, { password: PASSWORD, code: unusedCode }),
    usedCode: await getSignInStatus(server, { password: NEW_PASSWORD, code: usedCode }),
    unusedCode: await getSignInStatus(server, { password: NEW_PASSWORD, code: unusedCode }),
    revokedToken: (await revokedAgent.sendTurn(buildMessagesRequest("Hello"))).status,
    newerToken: (await newerAgent.sendTurn(buildMessagesRequest("Hello"))).status,
  }).toEqual({ oldPassword: 401, usedCode: 401, unusedCode: 200, revokedToken: 401, newerToken: 200 });
});

test("a restore without a database restores the password, discards recovery codes, and disables each token until it is confirmed", async () => {
  const { server, client } = await createTestFixture();
  const agents = [await createAgentClient(client), await createAgentClient(client)];
  const getTokenStatuses = () =>
    Promise.all(agents.map(async (agent) => (await agent.sendTurn(buildMessagesRequest("Hello"))).status));
  const earlierBackupPath = await server.backUp();
  const [recoveryCode] = await enableTotp(client);
  const backupPath = await server.backUp();
  await server.stop();
  rmSync(server.dataDir, { recursive: true });
  // Starts the server as launchd would, which creates an empty database.
  await server.start();
  await server.stop();
  expect((await server.runCli(["restore", backupPath])).stdout).toMatch(
    /2\. Each is off until you confirm it[^]*recovery codes/,
  );
  // A second restore must not enable the unconfirmed tokens.
  await server.runCli(["restore", earlierBackupPath]);
  await server.start();

  expect(await getTokenStatuses()).toEqual([401, 401]);
  expect(await getSignInStatus(server, { password: PASSWORD, code: recoveryCode })).toBe(401);
  server.runSql("update owner set totp_secret = null");
  const restoredClient = await ApiClient.signIn(server);
  await restoredClient.fetchJson(`/api/tokens/${agents[0].id}`, { method: "PATCH", body: { confirmed: true } });
  expect(await getTokenStatuses()).toEqual([200, 401]);
  expect(await restoredClient.fetchJson("/api/tokens")).toMatchObject([{ confirmed: true }, { confirmed: false }]);
});
