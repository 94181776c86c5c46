import { rmSync } from "node:fs";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { PASSWORD } from "../support/app-server";
import { createChatPage, expect, test } from "./fixtures";
import { addVirtualAuthenticator } from "./virtual-authenticator";

test("after a restore without a database, a passkey and a token work only once confirmed in Settings", async ({
  createDevice,
  server,
  client,
}) => {
  const { page, getButton } = await createDevice();
  await addVirtualAuthenticator(page);
  const agent = await createAgentClient(client, { name: "Laptop" });
  await createChatPage(page).open("/settings");
  await getButton("Add a passkey").click();
  await page.getByLabel("Name", { exact: true }).fill("Phone");
  await page.getByLabel("Current password").fill(PASSWORD);
  await getButton("Add passkey").click();
  await expect(getButton("Remove Phone")).toBeVisible();
  await page.goto("about:blank");

  const backupPath = await server.backUp();
  await server.stop();
  rmSync(server.dataDir, { recursive: true });
  await server.runCli(["restore", backupPath]);
  await server.start();

  await page.goto("/login");
  await getButton("Use a passkey").click();
  await expect(page.getByText("off since a restore")).toBeVisible();
  expect((await agent.sendTurn(buildMessagesRequest("Hello"))).status).toBe(401);
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await getButton("Sign in").click();
  await expect(page).not.toHaveURL(/login/);

  await createChatPage(page).open("/settings");
  for (const name of ["Laptop", "Phone"]) {
    await getButton(`Confirm ${name}`).click();
    await expect(getButton(`Confirm ${name}`)).toBeHidden();
  }
  expect((await agent.sendTurn(buildMessagesRequest("Hello"))).status).toBe(200);
  await getButton("Sign out").click();
  await getButton("Use a passkey").click();
  await expect(page).not.toHaveURL(/login/);
});

test("a file that was attached, removed and attached twice more has no lease after it is sent", async ({
  chat,
  page,
  server,
}) => {
  const countLeasedFiles = () => server.runSql("select 1 from files where held_until > 0").length;
  const attachFile = async () => {
    const response = page.waitForResponse("**/api/files");
    await page
      .locator("input[type=file]")
      .first()
      .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") });
    await response;
    await expect(chat.getButton("Cancel notes.txt")).toBeHidden();
  };
  await chat.open();
  await attachFile();
  await chat.getButton("Remove notes.txt").click();
  await expect.poll(countLeasedFiles).toBe(0);
  await attachFile();
  await attachFile();
  expect(countLeasedFiles()).toBe(1);
  await chat.sendAndWait("Read this");
  await expect.poll(countLeasedFiles).toBe(0);
});
