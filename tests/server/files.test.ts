import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import sharp from "sharp";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { getContentParts } from "../simulator/request-validation";
import { ROOT_DIRECTORY } from "../support/app-server";
import { buildChatRequest } from "../support/api-client";
import { createDocx, createPdf, createRotatedJpeg } from "../support/sample-files";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const getSentParts = () => fixture.upstream.calls.at(-1).body.messages.flatMap(getContentParts);
const getSentImages = () =>
  getSentParts().flatMap(({ image_url }) => (image_url ? Buffer.from(image_url.url.split(",")[1], "base64") : []));
const getSentText = () =>
  getSentParts()
    .map(({ text }) => text ?? "")
    .join("");

test.for([
  ["JPEG", () => createRotatedJpeg(4000, 2000)],
  // A smaller version of the JPEG image, encoded with libheif's heif-enc and rotated by an `irot` property, as iPhone
  // photos are.
  ["HEIC", () => readFileSync(join(ROOT_DIRECTORY, "tests/fixtures/sideways.heic"))],
])("a rotated %s is sent to the model auto-oriented, downscaled and without EXIF data", async ([, createContent]) => {
  const file = await fixture.client.uploadFile("photo.txt", await createContent());
  await fixture.client.sendAndWait("", { model: MODELS.sage, files: [file] });
  const [image] = getSentImages();
  const { format, width, height, exif } = await sharp(image).metadata();
  expect([format, height / width, height <= 2048, exif]).toEqual(["jpeg", 2, true, undefined]);
  const [red, , blue] = await sharp(image)
    .extract({ left: width - 9, top: 8, width: 1, height: 1 })
    .raw()
    .toBuffer();
  expect(red).toBeGreaterThan(blue + 150);
});

test("an earlier image is omitted with a note for a model without vision", async () => {
  const { client } = fixture;
  const firstAnswer = await client.sendAndWait("What is this?", {
    model: MODELS.sage,
    files: [await client.uploadFile("cat.jpg", await createRotatedJpeg())],
  });
  const textOnlyAnswer = await client.sendFollowUp(firstAnswer, "And then?", { model: MODELS.swift });
  expect(textOnlyAnswer.lastEvent.generation).toMatchObject({
    status: "completed",
    notes: ["cat.jpg was left out: Swift 2 cannot see images."],
  });
  await client.sendFollowUp(textOnlyAnswer, "Look again", { model: MODELS.sage });
  expect(getSentImages()).toHaveLength(1);
});

test("earlier images are omitted with a note when the request would exceed the size limit", async () => {
  const { client } = fixture;
  let answer = await client.sendAndWait("Album", { model: MODELS.horizon });
  for (let imageIndex = 0; imageIndex < 5; imageIndex++) {
    const noiseImage = await sharp(randomBytes(1500 * 1000 * 3), { raw: { width: 1500, height: 1000, channels: 3 } })
      .jpeg({ quality: 95 })
      .toBuffer();
    answer = await client.sendFollowUp(answer, "Next", {
      files: [await client.uploadFile(`${imageIndex}.jpg`, noiseImage)],
    });
  }
  expect(answer.lastEvent.generation.status).toBe("completed");
  expect(answer.lastEvent.generation.notes).toEqual([
    expect.stringMatching(/0\.jpg were left out: the request would be too large\.$/),
  ]);
});

test("a PDF is sent natively to a model with file input, and is otherwise parsed once by the free parser", async () => {
  const { client, upstream } = fixture;
  const getPdfEngines = () => upstream.calls.at(-1).body.plugins.flatMap(({ pdf }) => pdf?.engine ?? []);
  const nativeAnswer = await client.sendAndWait("Read", {
    model: MODELS.sage,
    files: [await client.uploadFile("report.pdf", createPdf("Annual report"))],
  });
  expect(getPdfEngines()).toEqual(["native"]);
  const parsedAnswer = await client.sendFollowUp(nativeAnswer, "Again", { model: MODELS.swift });
  expect(getPdfEngines()).toEqual(["cloudflare-ai"]);
  await client.sendFollowUp(parsedAnswer, "And again");
  expect([getPdfEngines(), getSentParts().some(({ file }) => file), getSentText()]).toEqual([
    [],
    false,
    expect.stringContaining("Parsed words of report.pdf"),
  ]);
});

test.for([
  ["a.csv", "nom;prix\nété;3\n", "nom;prix\nété;3\n"],
  ["A.CSV", "\uFEFFnom;prix\r\nété;3\r\n", ">\nnom;prix\nété;3\n"],
  ["BMW.txt", "BM is how a bitmap starts too", "BM is how"],
  ['page "1".html', "<html><script>alert(1)</script>", "<script>"],
  ["letter.docx", createDocx("Chère Ana"), "Chère Ana"],
])("%s is sent as text, and is served only as a sandboxed download", async ([name, content, expectedText]) => {
  const file = await fixture.client.uploadFile(name, content);
  await fixture.client.sendAndWait("Read", { files: [file] });
  expect(getSentText()).toContain(expectedText);
  const { headers } = await fixture.client.fetch(`/api/files/${file.id}`);
  expect([headers.get("content-disposition"), headers.get("content-security-policy")]).toEqual([
    "attachment",
    expect.stringContaining("sandbox"),
  ]);
});

test.for([
  ["empty.txt", () => "", /no text/],
  ["latin.txt", () => Buffer.from("été", "latin1"), /save it as UTF-8/],
  ["wide.txt", () => Buffer.from("\uFEFFété", "utf16le"), /save it as UTF-8/],
  ["archive.zip", () => zipSync({ a: new Uint8Array(9) }), /holds \.zip data/],
  ["cut.jpg", async () => (await createRotatedJpeg()).subarray(0, 1200), /damaged/],
  ["cut.pdf", () => createPdf("x").subarray(0, 60), /damaged/],
  ["huge.bin", () => Buffer.alloc(50_000_001), /over the limit of 50 MB/],
])("%s is rejected with its name and the cause", async ([name, createContent, expectedCause]) => {
  const { status, message } = await fixture.client.fetchError("/api/files", {
    body: Buffer.from(await createContent()),
    headers: { "x-file-name": name },
  });
  expect([status >= 400 && status < 500, message.startsWith(name), message]).toEqual([
    true,
    true,
    expect.stringMatching(expectedCause),
  ]);
});

test("a file is purged with its last message, is retained during the undo period, and is retained for 30 days if unsent", async () => {
  const { client, server } = await createTestFixture();
  const [sharedFile, singleUseFile, draftFile, expiredFile] = await Promise.all(
    ["shared", "single", "drafted", "forgotten"].map((name) => client.uploadFile(name, name)),
  );
  const purgedAnswer = await client.sendAndWait("Both", {
    files: [sharedFile, singleUseFile, await client.uploadFile("again", "drafted")],
  });
  const undoableAnswer = await client.sendAndWait("One", { files: [sharedFile] });
  for (const { request } of [purgedAnswer, undoableAnswer])
    await client.fetchJson(`/api/conversations/${request.conversationId}`, { method: "DELETE" });
  server.runSql("update conversations set deleted_at = 1 where id = ?", purgedAnswer.request.conversationId);
  for (const [file, ageDays] of [
    [draftFile, 29],
    [expiredFile, 31],
  ])
    server.runSql("update files set held_until = held_until - ? where id = ?", ageDays * 86_400_000, file.id);
  await server.restart();
  await expect
    .poll(() => readdirSync(join(server.dataDir, "uploads")).sort())
    .toEqual([sharedFile.id, draftFile.id].sort());
});

test("a file that is missing from disk does not fail later generations", async () => {
  const { client, server } = fixture;
  const file = await client.uploadFile("odd.jpg", await createRotatedJpeg(90, 40));
  const firstAnswer = await client.sendAndWait("See", { model: MODELS.sage, files: [file] });
  rmSync(join(server.dataDir, "uploads", file.id));
  expect((await client.sendFollowUp(firstAnswer, "Again")).lastEvent.generation).toMatchObject({
    status: "completed",
    notes: [expect.stringContaining("missing")],
  });
});

test("a PDF over the request size limit is rejected before any billed request", async () => {
  const file = await fixture.client.uploadFile(
    "scan.pdf",
    Buffer.concat([createPdf(""), Buffer.alloc(22_000_000, " ")]),
  );
  expect(
    await fixture.client.fetchError("/api/chat", { body: buildChatRequest("Read", { files: [file] }) }),
  ).toMatchObject({
    status: 413,
    message: expect.stringContaining("scan.pdf"),
  });
});
