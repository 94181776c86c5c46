import { getNumberAtPath, getAtPath, getArrayAtPath, getStringAtPath } from "@/protocol/json";
import type { Block } from "@/protocol/xray";
import {
  parseContentBlocks,
  findErrorMessage,
  BlockAccumulator,
  findReportedCost,
  parseTools,
  extractText,
  type ParsedResponse,
  type ApiFormat,
} from "./api-format";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};
// The billing block differs between conversations, so it is excluded from the system prompt's version.
const BILLING_BLOCK_PREFIX = "x-anthropic-billing-header:";

function parseSpecialPart(part: unknown): Block | undefined {
  const type = getStringAtPath(part, "type");
  if (getStringAtPath(part, "source", "type") === "text")
    return { kind: "text", text: getStringAtPath(part, "source", "data") };
  if (type === "thinking") return { kind: "reasoning", text: getStringAtPath(part, "thinking") };
  if (type.endsWith("tool_use"))
    return {
      kind: "call",
      id: getStringAtPath(part, "id"),
      name: getStringAtPath(part, "name"),
      text: JSON.stringify(getAtPath(part, "input") ?? {}),
    };
  if (type.endsWith("tool_result"))
    return {
      kind: "result",
      id: getStringAtPath(part, "tool_use_id"),
      text: extractText(getAtPath(part, "content")),
      failed: getAtPath(part, "is_error") === true,
    };
  return undefined;
}

function readResponse(events: unknown[]): ParsedResponse {
  const accumulator = new BlockAccumulator();
  const parsedResponse: Omit<ParsedResponse, "blocks"> = {};
  const usageFields: Record<string, unknown> = {};
  for (const event of events) {
    const type = getStringAtPath(event, "type");
    const message = type === "message" ? event : getAtPath(event, "message");
    parsedResponse.upstreamId ||= getStringAtPath(message, "id") || undefined;
    parsedResponse.servedModelId ||= getStringAtPath(message, "model") || undefined;
    parsedResponse.error ??= findErrorMessage(event);
    parseContentBlocks(getAtPath(message, "content"), parseSpecialPart).forEach((block, index) =>
      accumulator.add(index, block),
    );
    for (const block of type === "content_block_start"
      ? parseContentBlocks([getAtPath(event, "content_block")], parseSpecialPart)
      : [])
      accumulator.add(getAtPath(event, "index"), block.kind === "call" ? { ...block, text: "" } : block);
    if (type === "content_block_delta")
      accumulator.add(getAtPath(event, "index"), {
        kind: "text",
        text:
          getStringAtPath(event, "delta", "text") ||
          getStringAtPath(event, "delta", "thinking") ||
          getStringAtPath(event, "delta", "partial_json"),
      });

    // The usage in `message_start` is provisional. Later non-null fields overwrite it.
    for (const [name, fieldValue] of Object.entries(Object(getAtPath(event, "usage") ?? getAtPath(message, "usage"))))
      usageFields[name] = fieldValue ?? usageFields[name];
    if (!getAtPath(event, "usage")) continue;
    // Without a final `output_tokens`, `usageFields` contains only the placeholders of `message_start`.
    if (getNumberAtPath(event, "usage", "output_tokens") === undefined) {
      parsedResponse.usage ??= { type: "usage", cost: findReportedCost(usageFields) };
      continue;
    }
    const [cachedTokens, cacheWriteTokens] = [
      getNumberAtPath(usageFields, "cache_read_input_tokens"),
      getNumberAtPath(usageFields, "cache_creation_input_tokens"),
    ];
    parsedResponse.usage = {
      type: "usage",
      cachedTokens,
      cacheWriteTokens,
      completionTokens: getNumberAtPath(usageFields, "output_tokens"),
      promptTokens: (getNumberAtPath(usageFields, "input_tokens") ?? 0) + (cachedTokens ?? 0) + (cacheWriteTokens ?? 0),
      cost: findReportedCost(usageFields),
    };
  }
  return { ...parsedResponse, blocks: accumulator.list() };
}

/** Anthropic's Messages API. */
export const messagesFormat: ApiFormat = {
  path: "/messages",
  limitKeys: ["max_tokens"],
  nonRetryableStatus: 403,
  droppedLinePattern: /^(event: ?data|data: ?\[DONE\])\r?\n/gm,
  buildErrorBody: (status, _code, message) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "api_error", message },
  }),
  readPrompt: (body) => ({
    system: parseContentBlocks(getAtPath(body, "system"))
      .flatMap(({ text }) => (text.startsWith(BILLING_BLOCK_PREFIX) ? [] : text))
      .join("\n\n"),
    tools: parseTools(getArrayAtPath(body, "tools")),
    messages: getArrayAtPath(body, "messages").map((message) => ({
      role: getStringAtPath(message, "role"),
      blocks: parseContentBlocks(getAtPath(message, "content"), parseSpecialPart),
    })),
  }),
  readResponse,
};
