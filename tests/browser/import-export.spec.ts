import { readFileSync, writeFileSync } from "node:fs";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { buildLinearChatGptChat, createZip } from "../support/sample-exports";
import { expect, getConversationPath, test } from "./fixtures";

test("an import from Settings survives a dropped connection, and its answers are labeled as imported @both", async ({
  chat,
  page,
  faultProxy,
}) => {
  await chat.open("/settings");
  const section = page.getByRole("region", { name: "Import and export" });
  const selectImportFile = (buffer) =>
    page.getByLabel("Export to import").setInputFiles({ name: "export.zip", mimeType: "application/zip", buffer });
  await selectImportFile(Buffer.from("name,age"));
  await expect(section.getByRole("alert")).toContainText("not JSON");

  faultProxy.isDown = true;
  faultProxy.dropConnections();
  await selectImportFile(
    createZip({
      "conversations.json": [
        buildLinearChatGptChat("Old <b>times</b>", ["Then", "Indeed"]),
        { title: "Broken", mapping: 4 },
      ],
      "file-x.bin": randomBytes(2_500_000),
    }),
  );
  await expect(section.getByRole("progressbar", { name: "Uploading" })).toBeVisible();
  faultProxy.isDown = false;
  await expect(section.getByRole("status")).toContainText(/Imported 1 conversation and 2 messages.*“Broken”/);

  await chat.clickNavigationLink(/Old <b>times/);
  await expect(chat.answers).toContainText(/house-model.*Imported/);
  await expect(page.getByRole("main")).not.toContainText(/\$0(?![.\d])|Unavailable/);
  await chat.sendAndWait("And now");
});

test("a phone shares a conversation as a file", async ({ chat, page, client }) => {
  await page.addInitScript(
    () => (navigator.share = async ({ files: [file] }) => void (window.shared = [file.name, await file.text()])),
  );
  await chat.open(getConversationPath(await client.sendAndWait("A/B: which?")));
  await chat.selectMenuItem(chat.getButton("Conversation actions"), "Export");
  await chat.getButton(/^Share/).click();
  await expect
    .poll(() => page.evaluate(() => window.shared))
    .toEqual(["A B  which.md", expect.stringContaining("You said: A/B")]);
});

test("a desktop downloads a conversation and the archive, and Settings shows the backup status @desktop", async ({
  chat,
  page,
  client,
  server,
}) => {
  const readDownload = async (control) =>
    readFileSync(await (await Promise.all([page.waitForEvent("download"), control.click()]))[0].path());
  await chat.open(getConversationPath(await client.sendAndWait("Take away")));
  await chat.selectMenuItem(chat.getButton("Conversation actions"), "Export");
  await page.getByText("JSON", { exact: true }).click();
  expect(JSON.parse(await readDownload(chat.getButton(/^Download/)))).toMatchObject({
    title: "Take away",
    ledger: [{}],
  });

  const manifestPath = join(await server.backUp(), "backup.json");
  writeFileSync(
    manifestPath,
    readFileSync(manifestPath, "utf8").replace(/"takenAt":\d+/, `"takenAt":${Date.UTC(2026, 5, 15, 12)}`),
  );
  await chat.open("/settings");
  expect(Object.keys(unzipSync(await readDownload(page.getByRole("link", { name: "Export everything" }))))).toContain(
    "conversations.json",
  );
  const backupSection = page.getByRole("region", { name: "Backup" });
  await expect(backupSection).toContainText(/Jun 1\d, 2026.*A backup is overdue/);
  await chat.getButton("Back up now").click();
  await expect(backupSection).not.toContainText(/overdue|Jun 1\d, 2026/);
});
