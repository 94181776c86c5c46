import { request } from "node:http";
import { join } from "node:path";
import SQLite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { createAgentClient, buildMessagesRequest } from "../support/agent-client";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

/**
 * Asserts that `prompt` has not reached upstream after a complete chat generation, which takes longer than forwarding
 * and also shows that chat requests are not blocked.
 */
async function expectNotForwarded(prompt) {
  expect((await fixture.client.sendAndWait("Still there?")).text).toBe("You said: Still there?");
  expect(fixture.upstream.findCalls(prompt)).toHaveLength(0);
}

test("an agent request is delayed while the recording backlog is full, and every turn is recorded", async () => {
  const agent = await createAgentClient(fixture.client);
  await agent.sendTurn(buildMessagesRequest("Start"));
  await agent.waitForRecordedTurns(1);
  const recordingsDb = new SQLite(join(fixture.server.dataDir, "recordings.db"));
  onTestFinished(() => void recordingsDb.close());
  recordingsDb.exec("begin immediate");
  await agent.sendTurn(JSON.stringify(buildMessagesRequest("Large")) + " ".repeat(11e6));

  const responsePromise = agent.sendTurn(buildMessagesRequest("Behind the backlog"));
  await expectNotForwarded("Behind the backlog");
  recordingsDb.exec("commit");
  expect((await responsePromise).status).toBe(200);
  expect((await agent.waitForRecordedTurns(3)).turns.map(({ bytes }) => bytes.request > 11e6)).toEqual([
    false,
    true,
    false,
  ]);
});

test("a request is queued while 100 MB of request bodies are in flight, until a client disconnects", async () => {
  const agent = await createAgentClient(fixture.client);
  const headers = { "x-api-key": agent.token, "content-length": 50e6, expect: "100-continue" };
  const startUpload = () =>
    new Promise((resolve) => {
      const upload = request(`${fixture.server.url}/v1/messages`, { method: "POST", headers });
      upload.on("error", () => {}).on("continue", () => resolve(upload));
      onTestFinished(() => void upload.destroy());
    });
  const [firstUpload, , queuedUpload] = [await startUpload(), await startUpload(), await startUpload()];
  queuedUpload.destroy();

  const responsePromise = agent.sendTurn(buildMessagesRequest("Behind the uploads"));
  await expectNotForwarded("Behind the uploads");
  firstUpload.destroy();
  expect((await responsePromise).status).toBe(200);
});
