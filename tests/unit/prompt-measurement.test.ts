import { randomBytes } from "node:crypto";
import { expect, test, vi } from "vitest";
import { PromptMeasurer } from "@/lib/agent-proxy/prompt-measurement";
import { convertUpload } from "@/lib/files/convert";
import { RequestBody } from "@/lib/api-formats/request-body";
import { countTokens } from "../simulator/request-validation";
import { API_FORMATS } from "../support/budget";
import { createMultiPagePdf, createPng } from "../support/sample-files";

const promptMeasurer = new PromptMeasurer(convertUpload);
const measureSource = (source) =>
  promptMeasurer.measurePrompt(new RequestBody(Buffer.from(source)), { shouldReadDocuments: true });
const serializeParts = (...content) => JSON.stringify({ messages: [{ role: "user", content }] });

test.for(Object.keys(API_FORMATS))(
  "in the %s format, media are measured by pixels and pages, not by byte count",
  async (name) => {
    const { createImagePart, createPdfPart } = API_FORMATS[name];
    const paddedPng = Buffer.concat([await createPng(3000, 2000), randomBytes(750_000)]);
    const imageMeasurement = await measureSource(serializeParts(createImagePart(paddedPng)));
    expect(imageMeasurement.tokens).toBeGreaterThanOrEqual(8000);
    expect(imageMeasurement.tokens).toBeLessThan(10_000);
    const toolResult = { type: "tool_result", content: [createPdfPart(createMultiPagePdf(300))] };
    expect(await measureSource(serializeParts(toolResult))).toMatchObject({ pdfPageCount: 300 });
  },
);

test("a PDF whose type contains a Unicode escape is measured, and a corrupt PDF is unmeasured", async () => {
  const { createPdfPart } = API_FORMATS.messages;
  const source = serializeParts(createPdfPart(createMultiPagePdf(5))).replace("document", "\\u0064ocument");
  expect(await measureSource(source)).toMatchObject({ pdfPageCount: 5, hasUnmeasuredDocument: false });
  expect(await measureSource(serializeParts(createPdfPart(randomBytes(500))))).toMatchObject({
    hasUnmeasuredDocument: true,
  });
});

test.for([
  ["prose", "The larch sheds its needles. ", 0.25],
  ["Japanese", "落葉松は葉を落とす。", 1],
  ["digits", "3141592653", 0.75],
  ["base64", "aGVsbG8gd29ybGQh", 0.4],
])("a long text of %s is not underestimated", async ([, sample, minTokensPerCharacter]) => {
  const text = sample.repeat(20_000);
  const { tokens } = await measureSource(serializeParts({ type: "text", text }));
  expect(tokens).toBeGreaterThanOrEqual(Math.max(countTokens(text), text.length * minTokensPerCharacter));
});

test("a document is converted again after its conversion threw, and not after it succeeded", async () => {
  const convertFile = vi.fn(convertUpload).mockRejectedValueOnce(new Error("spawn EAGAIN"));
  const retryingMeasurer = new PromptMeasurer(convertFile);
  const body = new RequestBody(Buffer.from(serializeParts(API_FORMATS.messages.createPdfPart(createMultiPagePdf(5)))));
  const measureBody = () => retryingMeasurer.measurePrompt(body, { shouldReadDocuments: true });
  await expect(measureBody()).rejects.toThrow("spawn EAGAIN");
  expect(await measureBody()).toMatchObject({ pdfPageCount: 5 });
  expect(await measureBody()).toMatchObject({ pdfPageCount: 5 });
  expect(convertFile).toHaveBeenCalledTimes(2);
});
