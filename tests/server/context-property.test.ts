import { randomUUID } from "node:crypto";
import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { buildContextNotes } from "@/lib/context/context-notes";
import { sumContextSizes } from "@/protocol/context";
import { MODELS } from "../simulator/catalog";
import { getMessageText } from "../simulator/request-validation";
import { buildChatRequest } from "../support/api-client";
import { createMultiPagePdf, createPng } from "../support/sample-files";
import { withServices } from "../support/seed";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const FILE_COUNT = 9;
/** The uploaded files. Each has a `marker` string that occurs in a request only if the file is included. */
const uploads = [];

beforeAll(async () => {
  const { client, upstream } = fixture;
  // Without a token count from upstream, the calibration ratio stays 1, and the preview's sizes are the raw estimate.
  upstream.createDefaultResponse = () => ({ text: "Noted.", reportedUsage: { cost: 0 } });
  for (let index = 0; index < FILE_COUNT; index++) {
    const marker = `CONTENT${index}END`;
    const scale = [1, 8, 40][Math.floor(index / 3)];
    const [name, bytes] = [
      [`notes-${index}.txt`, `${"word ".repeat(300 * scale)}${marker}`],
      [`deck-${index}.pdf`, createMultiPagePdf(scale, marker)],
      [`image-${index}.png`, await createPng(20 + index, 20)],
    ][index % 3];
    const file = await client.uploadFile(name, bytes);
    const storedBytes = Buffer.from(await (await client.fetch(`/api/files/${file.id}`)).arrayBuffer());
    uploads.push({ ...file, marker, base64: storedBytes.toString("base64") });
  }
  // Marks the files as parsed, so that upstream's parsed text does not replace the markers.
  fixture.server.runSql("update files set parsed = 1");
});

const fileIndexesArbitrary = fc.oneof(
  { arbitrary: fc.constant([]), weight: 3 },
  fc.uniqueArray(fc.nat(FILE_COUNT - 1), { maxLength: 3 }),
);
const messageArbitrary = fc.record({
  wordCount: fc.constantFrom(2, 2, 60, 400, 3500),
  fileIndexes: fileIndexesArbitrary,
  isPinned: fc.nat(9).map((value) => value === 5),
  hasSummary: fc.nat(5).map((value) => value === 3),
  // The number of exchanges to go back on the current branch to find the parent. A value above 0 starts a new branch.
  backtrackCount: fc.constantFrom(0, 0, 0, 0, 0, 0, 1, 2),
});
const scenarioArbitrary = fc.record({
  messages: fc.array(messageArbitrary, { maxLength: 30, size: "max" }),
  draft: fc.record({ wordCount: fc.constantFrom(1, 300, 3500), fileIndexes: fileIndexesArbitrary, topic: fc.nat(8) }),
  model: fc.constantFrom(MODELS.pocket, MODELS.swift, MODELS.sage, MODELS.painter, MODELS.horizon),
  historyCapTokens: fc.constantFrom(1000, 5000, 64_000),
  fileCapTokens: fc.constantFrom(1000, 20_000, 200_000),
});

/** Stores `messages` as a tree. Returns the branch of the last answer, root first. */
function seedTree(conversationId, messages) {
  return withServices(fixture.server, ({ conversations, messageTree, files, searchIndex, summaries }) => {
    conversations.create(conversationId, "Tree");
    let path = [];
    for (const [index, message] of messages.slice(messages.length % 2).entries()) {
      if (path.length % 2 === 0) path = path.slice(0, Math.max(0, path.length - 2 * message.backtrackCount));
      const role = path.length % 2 ? "assistant" : "user";
      const attachments = role === "user" ? message.fileIndexes.map((fileIndex) => uploads[fileIndex]) : [];
      const row = messageTree.add({
        id: randomUUID(),
        conversationId,
        parent: path.at(-1) ?? null,
        role,
        text: `<${index}> topic${index} ${"word ".repeat(message.wordCount)}</${index}>`,
        pinned: message.isPinned,
        fileTokens: attachments.reduce((sum, file) => sum + file.tokens, 0),
      });
      files.attach(row.id, attachments);
      searchIndex.indexMessage(row);
      const summary = { messageId: row.id, conversationId, depth: row.depth, modelName: "Helper" };
      if (message.hasSummary) summaries.insert({ ...summary, text: `Summary to ${row.id}` });
      path.push({ ...row, index, attached: attachments });
    }
    return path;
  });
}

function expectPreviewMatchesMessages(preview, path, requestText) {
  const { firstDepth, pinnedDepths, summary, recalled } = preview;
  const textWithoutExcerpts = requestText.replace(/<earlier_message>[^]*?<\/earlier_message>/g, "");
  const includedMessages = path.filter(({ depth }) => depth >= firstDepth || pinnedDepths.includes(depth));
  // Exactly the messages that the preview lists are sent, so none is from another branch.
  expect(Array.from(textWithoutExcerpts.matchAll(/<\/(\d+)>/g), ([, index]) => Number(index))).toEqual(
    includedMessages.map(({ index }) => index),
  );
  expect(requestText.match(/Summary to \S+/g) ?? []).toEqual(
    summary ? [`Summary to ${path[summary.lastDepth].id}`] : [],
  );
  expect(requestText.match(/<earlier_message>/g) ?? []).toHaveLength(recalled.length);
  for (const { depth, text } of recalled)
    expect([path[depth].text.startsWith(text), requestText.includes(text)]).toEqual([true, true]);

  const omittedMessages = path.filter(
    (message) => !includedMessages.includes(message) && message.depth > (summary?.lastDepth ?? -1),
  );
  expect(preview.omittedMessageCount).toBe(omittedMessages.length);
  expect(preview.messageNotes.some((note) => note.includes(`${omittedMessages.length} earlier message`))).toBe(
    omittedMessages.length > 0,
  );
  const omittedPinCount = path.filter((message) => message.pinned && !includedMessages.includes(message)).length;
  expect(preview.messageNotes.some((note) => note.includes(`${omittedPinCount} pinned message`))).toBe(
    omittedPinCount > 0,
  );
}

function expectPreviewMatchesFiles(preview, attachedFiles, rawRequest) {
  for (const file of uploads) {
    const statuses = preview.files.filter(({ id }) => id === file.id);
    const isUploaded = rawRequest.includes(file.base64);
    const isIncluded = isUploaded || rawRequest.includes(file.marker);
    expect(statuses.length > 0).toBe(attachedFiles.includes(file));
    expect(isIncluded).toBe(statuses.some(({ form }) => form !== "omitted"));
    if (file.kind !== "text") expect(isUploaded).toBe(statuses.some(({ form }) => form === "original"));
    for (const { form, reason } of statuses) expect(form !== "omitted" || reason.length > 0).toBe(true);
  }
}

test("the preview equals the request, and every message and file of the branch is included, summarized or reported as omitted", async () => {
  const { client, upstream, server } = fixture;
  await fc.assert(
    fc.asyncProperty(scenarioArbitrary, async ({ messages, draft, model, ...tokenLimits }) => {
      await client.updateSettings({ ...tokenLimits, autoSummaries: false });
      const conversationId = randomUUID();
      const path = seedTree(conversationId, messages);
      const files = draft.fileIndexes.map((index) => uploads[index]);
      const request = buildChatRequest(`About topic${draft.topic} ${"word ".repeat(draft.wordCount)}`, {
        conversationId,
        parentId: path.at(-1)?.id ?? null,
        model,
        files: files.map(({ id, name }) => ({ id, name })),
      });
      const preview = await client.fetchJson("/api/context", { body: request });
      if (preview.error) {
        expect(await client.fetchError("/api/chat", { body: request })).toMatchObject(preview.error);
        return;
      }

      const answer = await (await client.openStream("/api/chat", { body: request })).waitForEnd();
      const { body, raw } = upstream.calls.at(-1);
      expect(answer.lastEvent.generation).toMatchObject({ status: "completed", notes: buildContextNotes(preview) });
      expectPreviewMatchesMessages(preview, path, body.messages.map(getMessageText).join("\n"));
      expectPreviewMatchesFiles(preview, [...path.flatMap(({ attached: attachments }) => attachments), ...files], raw);
      const [{ estimatedTokens }] = server.runSql(
        "select estimated_prompt_tokens estimatedTokens from generation_usage where generation_id = ?",
        answer.id,
      );
      // The ledger stores no estimate for a request with uploads.
      if (estimatedTokens !== null) expect(sumContextSizes(preview.sizes)).toBe(estimatedTokens);

      const pinnableFile = preview.files.find(({ canKeep }) => canKeep);
      if (!pinnableFile) return;
      await client.fetchJson(`/api/messages/${pinnableFile.messageId}`, { method: "PATCH", body: { pinned: true } });
      const pinnedPreview = await client.fetchJson("/api/context", { body: request });
      const pinnedFileStatuses = pinnedPreview.files.filter(({ id }) => id === pinnableFile.id);
      expect(
        pinnedFileStatuses.some(
          ({ form }) => form === "original" || (form === "text" && pinnableFile.form === "omitted"),
        ),
      ).toBe(true);
    }),
    { numRuns: Number(process.env.RUNS ?? 120) },
  );
});
