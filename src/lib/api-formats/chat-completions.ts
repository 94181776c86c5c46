import { getNumberAtPath, getAtPath, getArrayAtPath, getStringAtPath } from "@/protocol/json";
import type { Block, ParsedMessage } from "@/protocol/xray";
import {
  parseContentBlocks,
  findErrorMessage,
  BlockAccumulator,
  buildOpenAiErrorBody,
  findReportedCost,
  splitSystemPrompt,
  parseTools,
  extractText,
  type ParsedResponse,
  type ApiFormat,
} from "./api-format";

const readToolCall = (call: unknown): Block => ({
  kind: "call",
  id: getStringAtPath(call, "id"),
  name: getStringAtPath(call, "function", "name"),
  text: getStringAtPath(call, "function", "arguments"),
});

const readThinkingPart = (part: unknown): Block | undefined =>
  getStringAtPath(part, "type") === "thinking"
    ? { kind: "reasoning", text: extractText(getAtPath(part, "thinking")) }
    : undefined;

function readMessage(message: unknown): ParsedMessage {
  const [role, content] = [getStringAtPath(message, "role"), getAtPath(message, "content")];
  if (role === "tool")
    return {
      role,
      blocks: [{ kind: "result", id: getStringAtPath(message, "tool_call_id"), text: extractText(content) }],
    };
  const images = getArrayAtPath(message, "images").map((): Block => ({ kind: "media", text: "image" }));
  return {
    role,
    blocks: [...parseContentBlocks(content), ...images, ...getArrayAtPath(message, "tool_calls").map(readToolCall)],
  };
}

function readResponse(events: unknown[]): ParsedResponse {
  const accumulator = new BlockAccumulator();
  const parsedResponse: Omit<ParsedResponse, "blocks"> = {};
  for (const event of events) {
    const choice = getAtPath(event, "choices", 0);
    // `event.message` is Ollama's native format.
    const delta = getAtPath(choice, "delta") ?? getAtPath(choice, "message") ?? getAtPath(event, "message");
    parsedResponse.upstreamId ||= getStringAtPath(event, "id") || undefined;
    parsedResponse.servedModelId ||= getStringAtPath(event, "model") || undefined;
    parsedResponse.error ??= findErrorMessage(event) ?? findErrorMessage(choice);
    accumulator.add("reasoning", {
      kind: "reasoning",
      text: getStringAtPath(delta, "reasoning") || getStringAtPath(delta, "thinking"),
    });
    for (const block of parseContentBlocks(getAtPath(delta, "content"), readThinkingPart))
      if (block.kind !== "media") accumulator.add(block.kind, block);
    getArrayAtPath(delta, "tool_calls").forEach((call, index) =>
      accumulator.add(getAtPath(call, "index") ?? index, readToolCall(call)),
    );
    const usage = getAtPath(event, "usage");
    if (!usage) continue;
    parsedResponse.usage = {
      type: "usage",
      promptTokens: getNumberAtPath(usage, "prompt_tokens"),
      completionTokens: getNumberAtPath(usage, "completion_tokens"),
      cachedTokens: getNumberAtPath(usage, "prompt_tokens_details", "cached_tokens"),
      cacheWriteTokens: getNumberAtPath(usage, "prompt_tokens_details", "cache_write_tokens"),
      reasoningTokens: getNumberAtPath(usage, "completion_tokens_details", "reasoning_tokens"),
      cost: findReportedCost(usage),
    };
  }
  return { ...parsedResponse, blocks: accumulator.list() };
}

/** OpenAI's Chat Completions API. Also parses Ollama's similar native format. */
export const chatCompletionsFormat: ApiFormat = {
  path: "/chat/completions",
  limitKeys: ["max_tokens", "max_completion_tokens"],
  nonRetryableStatus: 400,
  buildErrorBody: buildOpenAiErrorBody,
  readPrompt: (body) => ({
    ...splitSystemPrompt(getArrayAtPath(body, "messages").map(readMessage)),
    tools: parseTools(getArrayAtPath(body, "tools")),
  }),
  readResponse,
};
