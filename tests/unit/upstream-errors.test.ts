import { expect, test } from "vitest";
import { deserializeError, serializeError } from "@/lib/core/logger";
import { normalizeError } from "@/lib/openrouter/errors";
import { CompletionReader } from "@/lib/openrouter/stream";
import { toAppError } from "@/lib/core/errors";

const createHostError = (code, message, metadata = {}) => ({
  code,
  message: "Provider returned error",
  metadata: { raw: JSON.stringify({ error: { message } }), provider_name: "SimCloud", ...metadata },
});

function readStream(...chunks) {
  const reader = new CompletionReader("");
  return [...chunks.flatMap((chunk) => [...reader.read(JSON.stringify(chunk))]), ...reader.finish()];
}

test.for([
  [{ code: 403, message: "Request blocked: PII detected" }, "CONTENT_REJECTED", /guardrail.*PII detected/],
  [{ code: 403, message: "No.", metadata: { patterns: ["x"] } }, "CONTENT_REJECTED", /guardrail/],
  [{ code: 403, message: "Workspace daily budget of $5.00 exceeded." }, "INSUFFICIENT_CREDITS", /budget of \$5\.00/],
  [
    { code: 403, message: "Confirm first.", metadata: { missing_attestation_types: ["age_18plus"] } },
    "MODEL_UNAVAILABLE",
    /confirmation.*settings\/preferences/,
  ],
  [{ code: 403, message: "This model is not available in your region." }, "MODEL_UNAVAILABLE", /region/],
  [{ code: 403, message: "Account under review." }, "MODEL_UNAVAILABLE", /Account under review/],
  [createHostError(401, "Expired token"), "PROVIDER_UNAVAILABLE", /key is not the cause.*SimCloud said: Expired token/],
  [createHostError(402, "Low balance"), "PROVIDER_UNAVAILABLE", /SimCloud said: Low balance/],
  [createHostError(401, "Bad key", { is_byok: true }), "PROVIDER_UNAVAILABLE", /provider key.*integrations/],
  [createHostError(400, "prompt is too long: 210000 tokens > 200000 maximum"), "CONTEXT_TOO_LARGE", /too long/],
  [createHostError(400, 'Unknown "top_k"'), "INVALID_REQUEST", /said: Unknown "top_k"$/],
  [{ code: 401, message: "User not found." }, "AUTHENTICATION_ERROR", /refused the key/],
])("%j is %s and names its cause", ([error, code, message]) => {
  expect(normalizeError(error)).toMatchObject({ code, message: expect.stringMatching(message), retryable: false });
});

test("a 401 inside a stream is attributed to the host, since OpenRouter accepted the key", () => {
  expect(readStream({ error: { code: 401, message: "Invalid credentials" } }).at(-1).failure.code).toBe(
    "PROVIDER_UNAVAILABLE",
  );
});

test.for([
  ["deny", "No endpoints found matching your data policy.", "allow-data-collection"],
  ["allow", "No endpoints found matching your data policy.", "pick-model"],
  ["deny", "0 endpoints match your data policy: ZDR violation (account settings)", "pick-model"],
])("with data collection %s, %j has the remedy %s", ([dataCollection, message, expectedRecoveryAction]) => {
  expect(normalizeError({ code: 404, message }, { dataCollection }).remedy).toBe(expectedRecoveryAction);
});

test.for([
  ["image", { code: 400, metadata: { error_type: "image_too_small" } }],
  ["image", createHostError(400, "Could not process image")],
  ["image", createHostError(400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum")],
  ["image", { code: 413, message: "Downloaded image content cannot exceed 30MB" }],
  ["image", { code: 404, message: "No endpoints found that support image input" }],
  ["image", { code: 502, message: "Upstream error from Alibaba: <400> The image length and width do not meet limits" }],
  ["pdf", { code: 400, message: "Failed to parse report.pdf" }],
  ["pdf", createHostError(400, "A maximum of 100 PDF pages may be provided.")],
  ["pdf", createHostError(400, "The document has no pages.")],
  [undefined, { code: 400, message: "Expected temperature to be at most 2, received 5" }],
  [undefined, createHostError(400, "messages: roles must alternate")],
  [undefined, createHostError(400, "Invalid parameter. See the documentation.")],
  [undefined, createHostError(400, "Invalid response modalities: image")],
  [undefined, { code: 400, message: "Failed to parse the PDF: the parser is rate limited" }],
  [undefined, createHostError(500, "Could not process image")],
  [undefined, { code: 413, message: "Request body is too large." }],
])("rejectedFileKind is %s for %j", ([kind, error]) => {
  expect(normalizeError(error).rejectedFileKind).toBe(kind);
});

test("a 413 is attributed to the attachment kind that makes up most of the request", () => {
  expect(normalizeError({ code: 413 }, { dominantFileKind: "pdf" }).rejectedFileKind).toBe("pdf");
});

test.for([
  ["max_tokens_exceeded", "", "end"],
  ["max_tokens_exceeded", "Half", "end"],
  ["context_length_exceeded", "Half", "end"],
  ["context_length_exceeded", "", "failure"],
])("%s after the text %j is an event of type %s", ([errorType, content, type]) => {
  const error = { code: 400, message: "Limit reached", metadata: { error_type: errorType } };
  const events = readStream({ choices: [{ delta: { content } }] }, { error, choices: [{ finish_reason: "error" }] });
  expect(events.at(-1)).toMatchObject(type === "end" ? { type, finishReason: "length" } : { type });
});

test("a logged error has its cause chain and no message", () => {
  const diskError = Object.assign(new Error("insert 'my secret\n    at home'"), { code: "SQLITE_FULL" });
  const serializedError = serializeError(new Error("query 'my secret' failed", { cause: toAppError(diskError) }));
  expect(serializedError.cause).toMatchObject({ code: "STORAGE_ERROR", cause: { code: "SQLITE_FULL" } });
  expect(serializedError.cause.cause.frames).toContain("upstream-errors.test.ts");
  expect(serializeError(deserializeError(serializedError)).cause.cause).toEqual({
    ...serializedError.cause.cause,
    type: "RemoteError",
  });
  expect(JSON.stringify(serializedError)).not.toMatch(/secret|home'/);
});
