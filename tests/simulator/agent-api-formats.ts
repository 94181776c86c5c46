// Simulates the Messages and Responses APIs, as implemented by both OpenRouter and Ollama.
import { computeUsage } from "./billing";
import { emitDeltas, type MockResponse } from "./completion";
import { countTokens } from "./request-validation";
import { UNUSED_MESSAGE_FIELDS, UNUSED_MESSAGE_USAGE_FIELDS, UNUSED_RESPONSE_FIELDS } from "./unused-fields";

const formatEvent = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

function createMessagesFormatter(
  { id, model, tokens, costUsd, isByok },
  { text = "", toolCall, finishReason, reportedUsage }: MockResponse,
) {
  const toolCallItem = toolCall && {
    type: "tool_use",
    id: `toolu_${id.replace(/\W/g, "")}`,
    name: toolCall.name,
    input: toolCall.input,
    caller: { type: "direct" },
  };
  const usage = reportedUsage ?? {
    input_tokens: tokens.prompt - tokens.cachedTokens - tokens.writtenTokens,
    cache_read_input_tokens: tokens.cachedTokens,
    cache_creation_input_tokens: tokens.writtenTokens,
    output_tokens: tokens.completion,
  };
  const commonFields = { id, type: "message", role: "assistant", model, ...UNUSED_MESSAGE_FIELDS };
  const stopReason = finishReason === "length" ? "max_tokens" : toolCallItem ? "tool_use" : "end_turn";
  return {
    responseBody: {
      ...commonFields,
      stop_reason: stopReason,
      content: [{ type: "text", text, citations: null }, ...(toolCallItem ? [toolCallItem] : [])],
      usage: { ...UNUSED_MESSAGE_USAGE_FIELDS, ...usage, cost: costUsd, is_byok: isByok },
    },
    openingEvents:
      formatEvent("message_start", {
        message: {
          ...commonFields,
          content: [],
          stop_reason: null,
          usage: { ...UNUSED_MESSAGE_USAGE_FIELDS, input_tokens: 1, output_tokens: 0 },
        },
      }) + formatEvent("content_block_start", { index: 0, content_block: { type: "text", text: "", citations: null } }),
    formatDelta: (textDelta) =>
      formatEvent("content_block_delta", { index: 0, delta: { type: "text_delta", text: textDelta } }),
    createClosingEvents: () => [
      formatEvent("content_block_stop", { index: 0 }),
      toolCallItem && formatEvent("content_block_start", { index: 1, content_block: { ...toolCallItem, input: {} } }),
      toolCallItem &&
        formatEvent("content_block_delta", {
          index: 1,
          delta: { type: "input_json_delta", partial_json: JSON.stringify(toolCallItem.input) },
        }),
      toolCallItem && formatEvent("content_block_stop", { index: 1 }),
      // The streamed `usage` has no cost, so the client must request the cost from `/generation` afterwards.
      formatEvent("message_delta", { delta: { stop_reason: stopReason, stop_sequence: null }, usage }),
      formatEvent("message_stop"),
      costUsd !== undefined && "event: data\ndata: [DONE]\n\n",
    ],
  };
}

function createResponsesFormatter(
  { id, model, tokens, costUsd, isByok },
  { text = "", toolCall, finishReason, reportedUsage }: MockResponse,
) {
  const part = { type: "output_text", text, annotations: [] };
  const message = { type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content: [part] };
  const toolCallItem = toolCall && {
    type: "function_call",
    id: `fc_${id}`,
    call_id: `call_${id}`,
    name: toolCall.name,
    arguments: JSON.stringify(toolCall.input),
  };
  const usage = reportedUsage ?? {
    input_tokens: tokens.prompt,
    input_tokens_details: { cached_tokens: tokens.cachedTokens },
    output_tokens: tokens.completion,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: tokens.prompt + tokens.completion,
    cost: costUsd,
    is_byok: isByok,
  };
  const commonFields = {
    id,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model,
    ...UNUSED_RESPONSE_FIELDS,
  };
  const statusFields =
    finishReason === "length"
      ? { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }
      : { status: "completed" };
  const responseBody = {
    ...commonFields,
    ...statusFields,
    output: [message, ...(toolCallItem ? [toolCallItem] : [])],
    usage,
  };
  let sequenceNumber = 0;
  const createEvent = (type, fields) => formatEvent(type, { ...fields, sequence_number: sequenceNumber++ });
  const contentPosition = { item_id: message.id, output_index: 0, content_index: 0 };
  return {
    responseBody,
    openingEvents:
      createEvent("response.created", { response: { ...commonFields, status: "in_progress", output: [] } }) +
      createEvent("response.output_item.added", { output_index: 0, item: { ...message, content: [] } }) +
      createEvent("response.content_part.added", { ...contentPosition, part: { ...part, text: "" } }),
    formatDelta: (delta) => createEvent("response.output_text.delta", { ...contentPosition, delta, logprobs: [] }),
    createClosingEvents: () => [
      createEvent("response.output_item.done", { output_index: 0, item: message }),
      toolCallItem && createEvent("response.output_item.added", { output_index: 1, item: toolCallItem }),
      toolCallItem && createEvent("response.output_item.done", { output_index: 1, item: toolCallItem }),
      createEvent(`response.${statusFields.status}`, { response: responseBody }),
    ],
  };
}

export const AGENT_API_FORMATS = { "/messages": createMessagesFormatter, "/responses": createResponsesFormatter };

/** Returns the text of the request's last non-system message. */
export function getLastMessageText({ messages, input = messages }) {
  const lastMessage = Array.isArray(input) ? input.findLast(({ role }) => role !== "system") : { content: input };
  const content = lastMessage?.content ?? lastMessage?.output ?? "";
  return typeof content === "string"
    ? content
    : (content.at(-1)?.text ?? JSON.stringify(content.at(-1)?.content) ?? "");
}

/**
 * Writes `mockResponse` in the API format of `path`. `model` is the catalog row whose prices apply, and is undefined
 * for Ollama.
 */
export async function sendAgentResponse(path, call, response, mockResponse: MockResponse, model?) {
  if (mockResponse.pauseAt === "headers") await Promise.race([call.released, call.closed]);
  if (response.destroyed || mockResponse.streamFailure === "no-response") return response.destroy();
  const completionTokens = countTokens(mockResponse.text ?? "");
  if (model) call.usage = computeUsage(call, model, mockResponse, { completionTokens });
  const tokens = {
    prompt: call.usage?.prompt_tokens ?? Math.ceil(call.raw.length / 4),
    completion: completionTokens,
    cachedTokens: call.cache?.cachedTokens ?? 0,
    writtenTokens: call.cache?.writtenTokens ?? 0,
  };
  const formatter = AGENT_API_FORMATS[path](
    { id: call.id, model: call.body.model, tokens, costUsd: call.usage?.cost, isByok: call.usage?.is_byok },
    mockResponse,
  );
  call.accepted = true;
  response.writeHead(200, {
    "content-type": call.body.stream ? "text/event-stream" : "application/json",
    ...(model && { "x-generation-id": call.id }),
  });
  if (!call.body.stream) return response.end(JSON.stringify(formatter.responseBody));
  response.write(formatter.openingEvents);
  await emitDeltas(mockResponse.text ?? "", mockResponse, response, (textDelta) =>
    response.write(formatter.formatDelta(textDelta)),
  );
  if (mockResponse.pauseAt === "text") await Promise.race([call.released, call.closed]);
  if (mockResponse.streamFailure) return response.write("", () => response.destroy());
  response.end(formatter.createClosingEvents().filter(Boolean).join(""));
}
