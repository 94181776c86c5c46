import { expect, test } from "vitest";
import { DAY_MS } from "@/protocol/time";
import { getMessageText } from "../simulator/request-validation";
import { seedConversation } from "../support/seed";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
// The time zones are UTC+14 and UTC-11, so that their calendar dates always differ.
const [EASTERN_ZONE, WESTERN_ZONE] = ["Pacific/Kiritimati", "Pacific/Pago_Pago"];

const formatIsoDate = (timeMs, timeZone) => new Date(timeMs).toLocaleDateString("en-CA", { timeZone });
const getRequestTexts = () => fixture.upstream.calls.at(-1).body.messages.map(getMessageText);

test("a request states the date in the sender's time zone and the supported output formats, and no time of day", async () => {
  for (const timeZone of [EASTERN_ZONE, WESTERN_ZONE]) {
    const startedAt = Date.now();
    await fixture.client.sendAndWait("What is new?", { timeZone });
    const [systemPrompt] = getRequestTexts();
    expect([startedAt, Date.now()].map((timeMs) => formatIsoDate(timeMs, timeZone))).toContain(
      /\d{4}-\d\d-\d\d/.exec(systemPrompt)[0],
    );
    expect(systemPrompt).toContain(timeZone);
    expect(systemPrompt).toMatch(/Markdown.*TeX.*Mermaid.*HTML.*without network/);
    expect(systemPrompt).not.toMatch(/\d:\d\d/);
  }
});

test("the first prompt of a later day has a date tag, and earlier messages are unchanged", async () => {
  const { client, server } = fixture;
  const { conversationId, leafId } = seedConversation(server, "Old", ["First", "Reply"]);
  const startedAt = Date.now() - 3 * DAY_MS;
  server.runSql("update conversations set created_at = ? where id = ?", startedAt, conversationId);
  server.runSql("update messages set created_at = ? where conversation_id = ?", startedAt, conversationId);

  const answer = await client.sendAndWait("Second", { conversationId, parentId: leafId, timeZone: "UTC" });
  const texts = getRequestTexts();
  const today = formatIsoDate((await client.fetchMessage(answer)).createdAt, "UTC");
  expect(texts).toEqual([
    expect.stringContaining(formatIsoDate(startedAt, "UTC")),
    "First",
    "Reply",
    expect.stringMatching(`^<current_date>\\w+day, ${today}</current_date>\n\nSecond$`),
  ]);
  await client.sendFollowUp(answer, "Third", { timeZone: "UTC" });
  expect(getRequestTexts().slice(0, texts.length)).toEqual(texts);
});
