import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openRecordingStore } from "@/lib/recordings/recording-store";
import { openRecordings } from "@/lib/recordings/recordings-file";
import { RequestBody } from "@/lib/api-formats/request-body";
import { parseResponseEvents, API_FORMATS } from "@/lib/api-formats/api-formats";
import { createJsonArbitrary } from "../support/json-arbitraries";
import { createSeededRandom } from "../support/random";

function createPopulatedArchive(threadIds) {
  const directory = mkdtempSync(join(tmpdir(), "spchat-"));
  const recordingStore = openRecordingStore(directory, "");
  onTestFinished(() => {
    recordingStore.close();
    rmSync(directory, { recursive: true });
  });
  const getRandomInteger = createSeededRandom(3);
  const generateText = (wordCount) =>
    Array.from({ length: wordCount }, () => getRandomInteger(300).toString(36)).join(" é ");
  const [systemPrompt, requestsById] = [generateText(1500), new Map()];
  for (const threadId of threadIds) {
    const messages = [];
    for (let turnIndex = 0; turnIndex < 30; turnIndex++) {
      messages.push({ role: "user", content: generateText(300) });
      const [id, request] = [
        `${threadId} ${turnIndex}`,
        Buffer.from(JSON.stringify({ system: systemPrompt, messages })),
      ];
      requestsById.set(id, request);
      recordingStore.save(
        { sourceId: "s", sourceName: "s", client: "", isSure: true },
        {
          id,
          threadId,
          generationId: id,
          lane: "main",
          wire: "messages",
          status: "done",
          startedAt: turnIndex,
          durationMs: 1,
        },
        { request },
      );
    }
  }
  const listIntactTurnIds = () =>
    [...requestsById]
      .filter(
        ([id, request]) =>
          recordingStore.reader.findTurn(id) && request.equals(recordingStore.reader.findRawPart(id, "request")),
      )
      .map(([id]) => id);
  return { archive: recordingStore, directory, requestsById, listIntactTurnIds };
}

test("a growing history is stored once, and pruning by age corrupts no other turn and keeps starred threads", () => {
  const { archive, requestsById, listIntactTurnIds } = createPopulatedArchive(["a", "b"]);
  expect(archive.getUsedBytes()).toBeLessThan(
    [...requestsById.values()].reduce((sum, { length }) => sum + length, 0) / 5,
  );
  archive.setStarred("b", true);
  archive.pruneTurns({ startedBefore: 28, maxBytes: Infinity });
  expect(listIntactTurnIds()).toEqual([...requestsById.keys()].slice(28));
});

test("pruning by size deletes the oldest turns first", () => {
  const { archive, requestsById, listIntactTurnIds } = createPopulatedArchive(["a", "b", "c"]);
  const maxBytes = archive.getUsedBytes() * 0.8;
  archive.pruneTurns({ startedBefore: 0, maxBytes });
  expect(archive.getUsedBytes()).toBeLessThanOrEqual(maxBytes);
  expect(listIntactTurnIds().length).toBeGreaterThan(30);
  expect(listIntactTurnIds()).toEqual([...requestsById.keys()].slice(-listIntactTurnIds().length));
});

test("deleting a turn during an index merge leaves no tombstoned terms in the search index", () => {
  const { archive, directory } = createPopulatedArchive(["a", "b"]);
  const db = openRecordings(directory);
  onTestFinished(() => void db.close());
  // With 64-byte pages the merge stays incomplete, as the merge of a large index does when the archive closes.
  for (const command of ["'pgsz', 64", "'merge', -3"])
    db.exec(`insert into turn_words (turn_words, rank) values (${command})`);
  archive.deleteGenerations("a", ["a 0"]);
  expect(db.prepare("select count(*) from turn_words_data where id >= 1 << 53").pluck().get()).toBe(0);
});

const keyArbitrary = fc.oneof(fc.constantFrom("model", "provider", 'a"b', "c\\", "{,}:"), fc.string());

test("reading and replacing the fields of a request body matches JSON.parse for any indentation", async () => {
  await fc.assert(
    fc.property(
      fc.dictionary(keyArbitrary, fc.jsonValue({ stringUnit: "binary" }), { minKeys: 1 }),
      fc.nat(3),
      (fields, indentWidth) => {
        const json = JSON.stringify(fields, null, indentWidth);
        const [body, parsedBody] = [new RequestBody(Buffer.from(json)), JSON.parse(json)];
        for (const name of Object.keys(parsedBody)) expect(body.parseMember(name)).toEqual(parsedBody[name]);
        expect(JSON.parse(body.replaceMembers({ model: "é", provider: {} }))).toEqual({
          ...parsedBody,
          model: "é",
          provider: {},
        });
      },
    ),
  );
});

test("no JSON of any shape makes a reader throw", async () => {
  const fieldNames =
    "type role content text messages input system tools usage choices delta message response item output error index tool_calls content_block".split(
      " ",
    );
  const typeNames = [
    "message",
    "content_block_start",
    "content_block_delta",
    "tool_use",
    "tool_result",
    "function_call",
    "response.output_item.done",
  ];
  await fc.assert(
    fc.property(fc.array(createJsonArbitrary(fieldNames, typeNames)), (values) => {
      for (const format of Object.values(API_FORMATS)) {
        for (const value of values) expect(format.readPrompt(value).system).toBeTypeOf("string");
        expect(
          format.readResponse(parseResponseEvents(values.map((value) => `data: ${JSON.stringify(value)}\n\n`).join("")))
            .blocks,
        ).toBeInstanceOf(Array);
      }
    }),
  );
});
