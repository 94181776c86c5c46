import { createHash } from "node:crypto";
import { createParser } from "eventsource-parser";
import { parseJson } from "@/protocol/json";
import { estimateTokens, IMAGE_TOKENS, TOKENS_PER_MESSAGE } from "@/protocol/token-estimate";
import type { Block, ParsedPrompt, PromptSizes, ParsedMessage, ApiFormatName } from "@/protocol/xray";
import { chatCompletionsFormat } from "./chat-completions";
import type { ApiFormat } from "./api-format";
import { messagesFormat } from "./messages";
import { responsesFormat } from "./responses";

export const API_FORMATS: Record<ApiFormatName, ApiFormat> = {
  messages: messagesFormat,
  responses: responsesFormat,
  chat: chatCompletionsFormat,
  ollama: chatCompletionsFormat,
};

/**
 * Parses the JSON values in `response`: server-sent events, JSON lines or a single body. Only payloads that match
 * `filterPattern` are parsed.
 */
export function parseResponseEvents(response: string, filterPattern = /^/): unknown[] {
  let payloads: string[] = [];
  if (/^\s*\{/.test(response)) payloads = parseJson(response) ? [response] : response.split("\n");
  else createParser({ onEvent: ({ data }) => payloads.push(data) }).feed(response);
  return payloads.filter((payload) => filterPattern.test(payload)).flatMap((payload) => parseJson(payload) ?? []);
}

const sumNumbers = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

const estimateBlockTokens = (blocks: Block[]) =>
  sumNumbers(blocks.map(({ kind, text }) => (kind === "media" ? IMAGE_TOKENS : estimateTokens(text))));

export const estimatePromptSizes = (prompt: ParsedPrompt): PromptSizes => ({
  system: estimateTokens(prompt.system),
  tools: sumNumbers(prompt.tools.map(({ definition }) => estimateTokens(definition))),
  messages: sumNumbers(prompt.messages.map(({ blocks }) => TOKENS_PER_MESSAGE + estimateBlockTokens(blocks))),
});

export const estimatePromptTokens = (prompt: ParsedPrompt) => sumNumbers(Object.values(estimatePromptSizes(prompt)));

export const computeDigest = (value: unknown) =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);

/** Returns the messages that a turn adds: those after the last assistant message. */
export const listNewMessages = (parsedMessages: ParsedMessage[]) =>
  parsedMessages.slice(parsedMessages.findLastIndex(({ role }) => role === "assistant") + 1);
