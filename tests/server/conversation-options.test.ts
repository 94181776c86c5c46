import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

const patchConversation = (answer, body) =>
  fixture.client.fetchJson(`/api/conversations/${answer.request.conversationId}`, { method: "PATCH", body });
const hasSearchTool = (prompt) =>
  JSON.stringify(fixture.upstream.calls.findLast((call) => call.prompt === prompt).body).includes("web_search");

test("a conversation's web search option applies to every answer, and a message's webSearch to that one only", async () => {
  const { client } = fixture;
  const firstAnswer = await client.sendAndWait("One search", { model: MODELS.sage, webSearch: true });
  const secondAnswer = await client.sendFollowUp(firstAnswer, "No search");
  expect([hasSearchTool("One search"), hasSearchTool("No search")]).toEqual([true, false]);

  await patchConversation(firstAnswer, { optionChanges: { webSearch: true } });
  await client.regenerate(secondAnswer);
  const thirdAnswer = await client.sendFollowUp(secondAnswer, "Opted out", { webSearch: false });
  await client.sendFollowUp(thirdAnswer, "Inherited");
  expect(["No search", "Opted out", "Inherited"].map(hasSearchTool)).toEqual([true, false, true]);
});

test("option changes from two devices merge by key", async () => {
  const { client } = fixture;
  const firstAnswer = await client.sendAndWait("Hi", { optionChanges: { temperature: 0.2, effort: "low" } });
  await patchConversation(firstAnswer, { optionChanges: { instructions: "Be brief." } });
  await client.sendFollowUp(firstAnswer, "Again", { optionChanges: { effort: null, maxTokens: 1000 } });
  const { conversation } = await client.getConversation(firstAnswer);
  expect(conversation.options).toEqual({ temperature: 0.2, instructions: "Be brief.", maxTokens: 1000 });
});

test("a fork continues with the model of its own last answer", async () => {
  const { client } = fixture;
  const firstAnswer = await client.sendAndWait("First", { model: MODELS.sage });
  const secondAnswer = await client.sendFollowUp(firstAnswer, "Second", { model: MODELS.horizon });
  for (const messageId of [firstAnswer.id, secondAnswer.request.messageId]) {
    const forkPage = await client.fetchJson(`/api/messages/${messageId}/fork`, {
      body: { conversationId: randomUUID() },
    });
    expect(forkPage.conversation).toMatchObject({ modelId: MODELS.sage, modelName: "Sage 4.5" });
  }
});

test("new conversations start on an image model only if it is the default", async () => {
  const { client } = fixture;
  await client.sendAndWait("Hello", { model: MODELS.sage });
  await client.sendAndWait("A heron", { model: MODELS.painter });
  expect((await client.fetchJson("/api/workspace")).startingModelId).toBe(MODELS.sage);
  expect((await client.updateSettings({ defaultModelId: MODELS.painter })).startingModelId).toBe(MODELS.painter);
});
