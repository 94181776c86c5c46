import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sendSchema } from "@/lib/chat/request-schemas";
import { openDatabase } from "@/lib/db/database";
import { applyMigrations } from "@/lib/db/migration";
import { buildChatRequest } from "../support/api-client";
import { ROOT_DIRECTORY } from "../support/app-server";
import { addConversation, createServices } from "../support/seed";
import { createUnstartedServer } from "../support/test-fixture";

/** Creates the app's services in this process, so that a test can subscribe to their events. */
async function createInProcessApp() {
  const { server, upstream } = await createUnstartedServer();
  mkdirSync(server.dataDir, { recursive: true });
  applyMigrations(server.dataDir, join(ROOT_DIRECTORY, "drizzle"));
  const db = openDatabase(server.dataDir);
  const app = createServices(server, db);
  onTestFinished(async () => {
    await app.stop(0);
    db.$client.close();
  });
  app.settings.update({ autoTitles: false });
  // Stubs `startChatRecording`, because the recording worker exists only in the built app.
  app.recordings.startChatRecording = () => undefined;
  await app.catalog.sync();
  return { app, upstream };
}

/** Returns an array that receives `name status` for each lifecycle event of `app`. */
function recordLifecycle(app) {
  const lifecycleEvents = [];
  for (const name of ["started", "statusChanged", "ended"])
    app.generationEvents.subscribe(name, ({ status }) => lifecycleEvents.push(`${name} ${status}`));
  return lifecycleEvents;
}

/** Returns a function that resolves to the next batch of events of the change feed. */
async function subscribeToChanges(app) {
  const abortController = new AbortController();
  onTestFinished(() => abortController.abort());
  const batches = app.changeFeed.subscribe(abortController.signal);
  await batches.next();
  return async () => (await batches.next()).value;
}

const sendPrompt = (app, text) => app.promptService.send(sendSchema.parse(buildChatRequest(text)));

const waitForEnd = (app) => new Promise((resolve) => app.generationEvents.subscribe("ended", resolve));

test("a generation emits started, each status change, and ended once its final state is committed", async () => {
  const { app } = await createInProcessApp();
  const lifecycle = recordLifecycle(app);
  let stateAtEnd;
  app.generationEvents.subscribe("ended", ({ generationId }) => {
    stateAtEnd = { status: app.generations.get(generationId).status, isIdle: app.generationRegistry.isIdle };
  });

  await Promise.all([waitForEnd(app), sendPrompt(app, "Hello")]);

  expect(lifecycle).toEqual([
    "started queued",
    "statusChanged starting",
    "statusChanged streaming",
    "statusChanged completed",
    "ended completed",
  ]);
  expect(stateAtEnd).toEqual({ status: "completed", isIdle: true });
});

test("a cancelled generation emits ended once", async () => {
  const { app, upstream } = await createInProcessApp();
  const lifecycle = recordLifecycle(app);
  void upstream.enqueueResponse({ text: "First half", pauseAt: "text" }, "Cancel");
  const generationId = await sendPrompt(app, "Cancel");
  await expect.poll(() => lifecycle).toContain("statusChanged streaming");

  await Promise.all([
    waitForEnd(app),
    app.generationService.stop(generationId),
    app.generationService.stop(generationId),
  ]);

  expect(lifecycle.slice(3)).toEqual(["statusChanged cancelled", "ended cancelled"]);
});

test.each([
  [
    "throws",
    () => {
      throw new Error("Subscriber failed.");
    },
  ],
  ["rejects", () => Promise.reject(new Error("Subscriber failed."))],
])("a subscriber that %s affects neither the generation nor a later subscriber", async (_, failingSubscriber) => {
  const { app } = await createInProcessApp();
  for (const name of ["started", "statusChanged", "ended"]) app.generationEvents.subscribe(name, failingSubscriber);
  const lifecycle = recordLifecycle(app);

  const [{ generationId }] = await Promise.all([waitForEnd(app), sendPrompt(app, "Hello")]);

  expect(lifecycle).toHaveLength(5);
  expect(app.generations.get(generationId).status).toBe("completed");
  expect(app.messageTree.get(generationId).text).toBe("You said: Hello");
});

test("a commit increments the revision and announces the committed state", async () => {
  const { app } = await createInProcessApp();
  const { conversationId, leafId } = addConversation(app, "Old title", ["Prompt", "Answer"]);
  const { revision } = app.conversations.get(conversationId);
  const readChanges = await subscribeToChanges(app);

  app.conversations.commit(conversationId, () => ({ title: "New title" }), leafId);

  expect(await readChanges()).toMatchObject([
    { type: "conversation.changed", conversation: { title: "New title", revision: revision + 1 }, depth: 1 },
  ]);
});

test("a commit whose callback throws writes nothing and announces nothing", async () => {
  const { app } = await createInProcessApp();
  const { conversationId, leafId } = addConversation(app, "Title", ["Prompt", "Answer"]);
  const originalRow = app.conversations.get(conversationId);
  const readChanges = await subscribeToChanges(app);
  const pinThenFail = () => {
    app.messageTree.setPinned(leafId, true);
    throw new Error("Write failed.");
  };

  expect(() => app.conversations.commit(conversationId, pinThenFail)).toThrow("Write failed.");

  expect(app.messageTree.get(leafId).pinned).toBe(false);
  expect(app.conversations.get(conversationId)).toEqual(originalRow);
  // Publishes a "conversation.removed" event to verify that the failed commit published no earlier event.
  const missingId = randomUUID();
  await app.conversationDeletionService.delete(missingId);
  expect(await readChanges()).toEqual([{ type: "conversation.removed", conversationId: missingId }]);
});
