import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { getContentParts, getMessageText } from "../simulator/request-validation";
import { buildChatRequest } from "../support/api-client";
import { createMultiPagePdf, createPng, createPdf } from "../support/sample-files";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const sharedFixture = createSuiteFixture();

const createDocument = (tokenCount, lastLine) => `${"word ".repeat(tokenCount / 1.3)}${lastLine}`;
const getLastRequest = ({ upstream } = sharedFixture) =>
  upstream.calls.findLast(({ auxiliaryTask }) => !auxiliaryTask).body;
const getRequestText = (fixture = sharedFixture) => getLastRequest(fixture).messages.map(getMessageText).join("\n");
const getRequestParts = (type) =>
  getLastRequest()
    .messages.flatMap(getContentParts)
    .filter((part) => part.type === type);
const fetchPreview = (apiClient, answer, fields = {}) =>
  apiClient.fetchJson("/api/context", { body: { conversationId: answer.request.conversationId, ...fields } });
const pinMessage = (apiClient, id) =>
  apiClient.fetchJson(`/api/messages/${id}`, { method: "PATCH", body: { pinned: true } });

test("a document larger than the history cap is sent with every question, and is never summarized", async () => {
  const fixture = await createTestFixture();
  const { client, upstream } = fixture;
  upstream.createDefaultResponse = () => ({ text: "Noted." });
  await client.updateSettings({ historyCapTokens: 2000 });
  const largeFile = await client.uploadFile("paper.txt", createDocument(97_000, "the last finding"));
  let answer = await client.sendAndWait("Read this", { model: MODELS.horizon, files: [largeFile] });
  for (let exchangeIndex = 0; exchangeIndex < 6; exchangeIndex++) {
    answer = await client.sendFollowUp(answer, `Question ${exchangeIndex}. ${"more ".repeat(600)}`);
    expect(getRequestText(fixture)).toContain("the last finding");
    expect(answer.lastEvent.generation.notes.join()).not.toContain("paper.txt");
  }
  await expect.poll(async () => (await fetchPreview(client, answer)).summary).not.toBeNull();
  const summaryPrompts = upstream.calls.filter(({ auxiliaryTask }) => auxiliaryTask).map(({ prompt }) => prompt);
  expect(summaryPrompts[0]).toContain("[attached: paper.txt]");
  expect(summaryPrompts.join()).not.toContain("word word");
});

test("a file over the file cap is reported in the preview, and pinning its message includes it", async () => {
  const { client } = sharedFixture;
  const olderFile = await client.uploadFile("older.txt", createDocument(120_000, "end of the older"));
  const newerFile = await client.uploadFile("newer.txt", createDocument(120_000, "end of the newer"));
  const firstAnswer = await client.sendAndWait("One", { model: MODELS.horizon, files: [olderFile] });
  const secondAnswer = await client.sendFollowUp(firstAnswer, "Two");
  const reason = "files would exceed the limit in Settings, 200,000 tokens";
  expect((await fetchPreview(client, secondAnswer, { files: [newerFile] })).files).toMatchObject([
    { name: "older.txt", form: "omitted", reason, canKeep: true, messageId: firstAnswer.request.messageId },
    { name: "newer.txt", form: "original" },
  ]);
  const thirdAnswer = await client.sendFollowUp(secondAnswer, "Three", { files: [newerFile] });
  expect(thirdAnswer.lastEvent.generation.notes).toEqual([`older.txt was left out: ${reason}.`]);
  expect(getRequestText()).not.toContain("end of the older");

  await pinMessage(client, firstAnswer.request.messageId);
  expect((await client.sendFollowUp(thirdAnswer, "Four")).lastEvent.generation.notes).toEqual([]);
  expect(getRequestText()).toMatch(/end of the older[^]*end of the newer/);
});

test("with one file on each of 40 prompts, every file is either included or reported as omitted", async () => {
  const fixture = await createTestFixture();
  const { client } = fixture;
  await client.updateSettings({ historyCapTokens: 1000, fileCapTokens: 3000, autoSummaries: false });
  const reportedFileNames = new Set();
  let answer = await client.sendAndWait("Start");
  for (let exchangeIndex = 0; exchangeIndex < 40; exchangeIndex++) {
    const file = await client.uploadFile(`file-${exchangeIndex}.txt`, createDocument(260, `<end ${exchangeIndex}>`));
    answer = await client.sendFollowUp(answer, "Next ".repeat(40), { files: [file] });
    for (const name of answer.lastEvent.generation.notes.join().match(/file-\d+/g) ?? []) reportedFileNames.add(name);
  }
  const omittedNames = Array.from({ length: 40 }, (_, exchangeIndex) => exchangeIndex)
    .filter((exchangeIndex) => !getRequestText(fixture).includes(`<end ${exchangeIndex}>`))
    .map((exchangeIndex) => `file-${exchangeIndex}`);
  expect(omittedNames.length).toBeGreaterThan(25);
  expect([...reportedFileNames]).toEqual(omittedNames);
});

test("a last answer that exceeds the next model's window is reported, and the request states that messages are omitted", async () => {
  const { client, upstream } = sharedFixture;
  void upstream.enqueueResponse({ text: "long ".repeat(4000), charactersPerDelta: 5000 });
  const answer = await client.sendAndWait("Write");
  const note = "The last answer is not sent whole: the window of Pocket 1 is too small.";
  expect((await fetchPreview(client, answer, { model: MODELS.pocket })).messageNotes).toContain(note);
  expect(
    (await client.sendFollowUp(answer, "Translate it", { model: MODELS.pocket })).lastEvent.generation.notes,
  ).toContain(note);
  expect(getRequestText()).toContain("earlier messages of this conversation are not included");
});

test("the last answer is sent although its prompt exceeds the next model's window", async () => {
  const { client, upstream } = sharedFixture;
  void upstream.enqueueResponse({ text: "A short verdict." });
  const answer = await client.sendFollowUp(await client.sendAndWait("long ".repeat(4000)), "Translate it", {
    model: MODELS.pocket,
  });
  expect(getRequestText()).toContain("A short verdict.");
  expect(answer.lastEvent.generation.notes[0]).toMatch(/^Your previous message is not sent whole/);
});

const createHostError = (rawMessage) => ({
  status: 400,
  body: {
    error: { code: 400, message: "Provider returned error", metadata: { raw: rawMessage, provider_name: "Host" } },
  },
});

test("an error that is not about a file excludes no file", async () => {
  const { client, upstream } = sharedFixture;
  void upstream.enqueueResponse({ errorResponse: createHostError("roles must alternate") });
  const files = [await client.uploadFile("chart.png", await createPng(30, 20))];
  const failedAnswer = await client.sendAndWait("See", { model: MODELS.sage, files });
  expect((await client.sendFollowUp(failedAnswer, "Again")).lastEvent.generation.notes).toEqual([]);
  expect(getRequestParts("image_url")).toHaveLength(1);
});

test("an image that a host rejected is excluded for that model only, also when its message is pinned", async () => {
  const { client, upstream } = sharedFixture;
  void upstream.enqueueResponse({ errorResponse: createHostError("Could not process image") });
  const files = [await client.uploadFile("odd.png", await createPng(31, 20))];
  const failedAnswer = await client.sendAndWait("See", { model: MODELS.sage, files });
  await pinMessage(client, failedAnswer.request.messageId);
  const sameModelAnswer = await client.sendFollowUp(failedAnswer, "Again");
  expect(sameModelAnswer.lastEvent.generation.notes).toEqual([
    "odd.png was left out: the host of Sage 4.5 rejected it.",
  ]);
  expect(getRequestParts("image_url")).toHaveLength(0);
  await client.sendFollowUp(sameModelAnswer, "And you?", { model: MODELS.horizon });
  expect(getRequestParts("image_url")).toHaveLength(1);
});

test("a PDF's pages count only for a model with PDF input, and it is sent as text if the pages do not fit", async () => {
  const { client } = sharedFixture;
  const files = [await client.uploadFile("deck.pdf", createMultiPagePdf(260, "Slide"))];
  const textOnlyAnswer = await client.sendAndWait("Read", { files });
  expect(textOnlyAnswer.lastEvent.generation).toMatchObject({ status: "completed", notes: [] });

  const oversizedPdfAnswer = await client.sendAndWait("Read", { model: MODELS.sage, files });
  expect(oversizedPdfAnswer.lastEvent.generation).toMatchObject({
    status: "completed",
    notes: ["deck.pdf was sent as text only: the window of Sage 4.5 is too small."],
  });
  expect(getRequestParts("file")).toEqual([]);

  // 150 pages fit in the context window at the estimated 800 tokens per page, but exceed it at the host's count.
  const borderlineFiles = [await client.uploadFile("notes.pdf", createMultiPagePdf(150))];
  expect(
    (await client.sendAndWait("Read", { model: MODELS.sage, files: borderlineFiles })).lastEvent.generation.status,
  ).toBe("completed");
});

test("a text-only model reports a scanned PDF and an image as unusable, and counts no tokens for them", async () => {
  const { client } = sharedFixture;
  const files = [
    await client.uploadFile("scan.pdf", createPdf("")),
    await client.uploadFile("photo.png", await createPng(32, 20)),
  ];
  const preview = await client.fetchJson("/api/context", { body: { model: MODELS.swift, text: "Read", files } });
  expect(preview.sizes.files).toBe(0);
  expect(preview.files.map(({ reason }) => reason)).toEqual([
    "it has no text, and Swift 2 cannot read its pages",
    "Swift 2 cannot see images",
  ]);
});

test("a request that is too large names its largest part", async () => {
  const { client } = await createTestFixture();
  const fetchErrorMessage = async (fields) =>
    (await client.fetchError("/api/chat", { body: buildChatRequest("hi", { model: MODELS.pocket, ...fields }) }))
      .message;
  const files = [await client.uploadFile("book.txt", createDocument(9100, "."))];
  expect(await fetchErrorMessage({ files })).toMatch(/^book\.txt takes about 9,1\d\d tokens.*Attach less/);
  expect(await fetchErrorMessage({ options: { instructions: "word ".repeat(3900) } })).toMatch(
    /^Your instructions take/,
  );
  const memoryNotes = Array.from({ length: 5 }, () => ({ id: randomUUID(), text: "word ".repeat(790) }));
  await client.updateSettings({ memory: memoryNotes });
  expect(await fetchErrorMessage()).toMatch(/^Your memory notes take.*Remove some in Settings/);
});
