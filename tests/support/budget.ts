import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { buildChatRequest } from "./api-client";

export const MINUTE_MS = 60_000;

/** The environment of a server whose clock `advanceClock` can move. */
export const CLOCK_ENV = { NODE_OPTIONS: `--import ${pathToFileURL(join(import.meta.dirname, "clock-preload.ts"))}` };

/**
 * Advances the server's `Date.now()` by `durationMs`, and runs the timeouts that become due. No generation may be
 * running.
 */
export async function advanceClock(server, durationMs) {
  const outputLength = server.output.length;
  server.process.stdin.write(`${durationMs}\n`);
  await expect.poll(() => server.output.includes("clock advanced", outputLength), { interval: 5 }).toBe(true);
}

/**
 * Returns a time zone in which it is now about 02:00, so that a test can advance the clock for hours within one day.
 */
export function findEarlyMorningTimeZone() {
  const offsetHours = ((2 - new Date().getUTCHours() + 36) % 24) - 12;
  return `Etc/GMT${offsetHours > 0 ? "-" : "+"}${Math.abs(offsetHours)}`;
}

/** Returns the error of a chat request that is expected to be rejected. */
export const fetchChatError = (client, model) =>
  client.fetchError("/api/chat", { body: buildChatRequest("Hello", { model }) });

export const waitUntilIdle = (server) =>
  expect.poll(() => server.runSql("select id from generation_usage where ended_at is null")).toEqual([]);

const toDataUrl = (mediaType, bytes) => `data:${mediaType};base64,${bytes.toString("base64")}`;

/** The path and the request body builders of each API format. */
export const API_FORMATS = {
  messages: {
    path: "/v1/messages",
    searchTool: { type: "web_search_20250305", name: "web_search", max_uses: 8 },
    createPdfPart: (bytes) => ({
      type: "document",
      source: { type: "base64", media_type: "application/pdf", data: bytes.toString("base64") },
    }),
    createImagePart: (bytes) => ({
      type: "image",
      source: { type: "base64", media_type: "image/png", data: bytes.toString("base64") },
    }),
    createBody: (model, text, maxTokens, parts = []) => ({
      model,
      stream: true,
      max_tokens: maxTokens,
      messages: [{ role: "user", content: [...parts, { type: "text", text }] }],
    }),
  },
  responses: {
    path: "/v1/responses",
    searchTool: { type: "web_search" },
    createPdfPart: (bytes) => ({
      type: "input_file",
      filename: "a.pdf",
      file_data: toDataUrl("application/pdf", bytes),
    }),
    createImagePart: (bytes) => ({ type: "input_image", detail: "auto", image_url: toDataUrl("image/png", bytes) }),
    createBody: (model, text, maxTokens, parts = []) => ({
      model,
      stream: true,
      max_output_tokens: maxTokens,
      input: [{ type: "message", role: "user", content: [...parts, { type: "input_text", text }] }],
    }),
  },
  chat: {
    path: "/v1/chat/completions",
    searchTool: { type: "openrouter:web_search" },
    createPdfPart: (bytes) => ({
      type: "file",
      file: { filename: "a.pdf", file_data: toDataUrl("application/pdf", bytes) },
    }),
    createImagePart: (bytes) => ({ type: "image_url", image_url: { url: toDataUrl("image/png", bytes) } }),
    createBody: (model, text, maxTokens, parts = []) => ({
      model,
      stream: true,
      max_tokens: maxTokens,
      messages: [{ role: "user", content: [...parts, { type: "text", text }] }],
    }),
  },
};

/** A mock response that is longer than any output token limit. */
export const OVERSIZED_RESPONSE = { text: "word".repeat(70_000), charactersPerDelta: 300_000 };
