import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { getContentParts } from "../simulator/request-validation";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();
const createImage = (width, height, background = "#246") =>
  sharp({ create: { width, height, channels: 3, background }, limitInputPixels: false })
    .png({ compressionLevel: 1 })
    .toBuffer();
const getSentParts = () => fixture.upstream.calls.at(-1).body.messages.flatMap(getContentParts);
const getUploadPath = (name = "") => join(fixture.server.dataDir, "uploads", name);
const getUploadError = (name, body) =>
  fixture.client.fetchError("/api/files", { body, headers: { "x-file-name": name } });

async function getSentImageWidths() {
  const urls = getSentParts().flatMap(({ image_url }) => image_url?.url ?? []);
  return Promise.all(urls.map(async (url) => (await sharp(Buffer.from(url.split(",")[1], "base64")).metadata()).width));
}

test("an image is sent at no more than 2,000 px even if stored larger, and its scaled copy is deleted with it", async () => {
  const { client, server } = fixture;
  const uploadedImage = await client.uploadFile("new.png", await createImage(3000, 300));
  // Simulates a stored image over 2,000 px, such as a photo uploaded by version 0.1 or a generated image.
  const oversizedImage = await client.uploadFile("old.png", await createImage(100, 10));
  writeFileSync(getUploadPath(oversizedImage.id), await createImage(2048, 205));
  server.runSql("update files set width = 2048, height = 205 where id = ?", oversizedImage.id);

  const answer = await client.sendAndWait("Compare", {
    model: MODELS.sage,
    temporary: true,
    files: [uploadedImage, oversizedImage],
  });
  expect(await getSentImageWidths()).toEqual([2000, 2000]);
  await client.sendFollowUp(answer, "Again");
  expect(await getSentImageWidths()).toEqual([2000, 2000]);
  expect((await sharp(await (await client.fetch(`/api/files/${oversizedImage.id}`)).bytes()).metadata()).width).toBe(
    2048,
  );
  await client.fetchJson(`/api/conversations/${answer.request.conversationId}`, { method: "DELETE" });
  expect(readdirSync(getUploadPath())).toEqual([]);
});

test("a photo over the pixel limit is rejected with its size and the limit", async () => {
  expect((await getUploadError("huge.png", await createImage(11_000, 11_000))).message).toMatch(
    /^huge\.png has 121 megapixels \(11000 × 11000\), over the limit of 120/,
  );
});

test("UTF-8 text with one NUL byte is accepted, and text with many NUL bytes is rejected with that cause", async () => {
  await fixture.client.sendAndWait("Read", { files: [await fixture.client.uploadFile("app.log", "début\0fin")] });
  expect(JSON.stringify(getSentParts())).toContain("début\uFFFDfin");
  expect((await getUploadError("wide.txt", Buffer.from("no byte-order mark", "utf16le"))).message).toMatch(
    /many NUL bytes.*UTF-16/,
  );
});

test("an upload is streamed to disk, and its part file is deleted if it is aborted or exceeds the size limit", async () => {
  const listPartSizes = () =>
    readdirSync(getUploadPath()).flatMap((name) =>
      name.endsWith(".part") ? (statSync(getUploadPath(name), { throwIfNoEntry: false })?.size ?? []) : [],
    );
  const startUpload = (byteCount, signal) =>
    fixture.client.fetch("/api/files", {
      body: new ReadableStream({ start: (controller) => controller.enqueue(Buffer.alloc(byteCount, "a")) }),
      duplex: "half",
      signal,
    });

  const abortController = new AbortController();
  const responsePromise = startUpload(3_000_000, abortController.signal).catch(() => {});
  await expect.poll(listPartSizes).toEqual([3_000_000]);
  abortController.abort();
  await responsePromise;
  await expect.poll(listPartSizes).toEqual([]);
  expect((await startUpload(50_000_001)).status).toBe(413);
  expect(listPartSizes()).toEqual([]);
});
