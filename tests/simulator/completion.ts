import { setTimeout as sleep } from "node:timers/promises";
import { computeUsage, type Host } from "./billing";
import { STREAM_FAILURES, JSON_BODY_FAILURES } from "./failures";
import { countTokens, getContentParts } from "./request-validation";

/** Describes the simulator's response to one request. All fields are optional. */
export interface MockResponse {
  text?: string;
  reasoning?: string;
  /** Fields added to the last delta, such as images and annotations. */
  lastDelta?: object;
  finishReason?: string;
  charactersPerDelta?: number;
  deltasPerSecond?: number;
  /** Pauses until `call.release()`, either before the headers or between `text` and `remainingText`. */
  pauseAt?: "headers" | "text";
  remainingText?: string;
  /** A key of `HTTP_ERROR_RESPONSES`, or a custom error response. */
  errorResponse?: string | { status: number; body: unknown; headers?: object };
  /**
   * A key of `STREAM_FAILURES` or `JSON_BODY_FAILURES`, or "no-response" to close the connection before the headers.
   */
  streamFailure?: string;
  /** A response sent verbatim, with one write per element of `pieces`. */
  raw?: { status: number; contentType: string; pieces: Uint8Array[] };
  toolCall?: { name: string; input: object };
  /** Forces a prompt cache hit or miss, for the Messages and Responses formats. */
  cache?: "hit" | "miss";
  servedModel?: string;
  byok?: boolean;
  omitCost?: boolean;
  /** Replaces the `usage` object that the client receives. The billed cost is unaffected. */
  reportedUsage?: object;
  /** Hosts in order of preference. Overrides `Simulator.hosts`. */
  hosts?: Host[];
  /**
   * Number of searches that the model attempts, each with full-size results. The default is one search with empty
   * results.
   */
  searchCount?: number;
  /** Bills the complete mock response even if the client disconnects, or receives an error status or no response. */
  billInFull?: boolean;
  /** Sends all of the text although it exceeds the request's `max_tokens`, for tests of very long answers. */
  ignoreOutputLimit?: boolean;
}

export const createCitationDelta = (...sources) => ({
  annotations: sources.map(([url, title]) => ({
    type: "url_citation",
    url_citation: { url, title, start_index: 0, end_index: 0 },
  })),
});
export const createImageDelta = (png: Buffer) => ({
  images: [{ type: "image_url", image_url: { url: `data:image/png;base64,${png.toString("base64")}` } }],
});

function createStreamWriter(call, response, mockResponse: MockResponse, model) {
  const commonFields = {
    id: call.id,
    object: "chat.completion.chunk",
    created: Math.floor(call.startedAt / 1000),
    model: model.canonical_slug,
    provider: call.host.name,
  };
  const sendEvent = (event) => response.write(`data: ${JSON.stringify(event)}\n\n`);
  const computeStreamUsage = () => {
    const reasoningTokens = countTokens(call.sentReasoning);
    const completionTokens = countTokens(call.sentText) + reasoningTokens;
    const totalUsage = computeUsage(call, model, mockResponse, { completionTokens, reasoningTokens });
    const totalUsd = totalUsage.cost_details.upstream_inference_cost;
    const promptUsd = computeUsage(call, model, mockResponse, { completionTokens: 0 }).cost_details
      .upstream_inference_cost;
    const costBreakdown = {
      upstream_inference_prompt_cost: promptUsd,
      upstream_inference_completions_cost: totalUsd - promptUsd,
    };
    return { ...totalUsage, cost_details: { ...totalUsage.cost_details, ...costBreakdown } };
  };
  return {
    commonFields,
    sendEvent,
    computeStreamUsage,
    sendChunk: (delta, finishReason = null, extraFields = {}) =>
      sendEvent({ ...commonFields, choices: [{ index: 0, delta, finish_reason: finishReason }], ...extraFields }),
    sendDone: () => response.write("data: [DONE]\n\n"),
    // Waits for pending writes to be flushed, because a TCP reset would discard them.
    resetConnection: () =>
      new Promise((resolve) =>
        response.write(":\n\n", () => setTimeout(() => resolve(response.socket?.resetAndDestroy()), 20)),
      ),
  };
}

/**
 * Calls `emitDelta` with each slice of `text`. Deltas are scheduled at absolute times, so a late timer does not
 * lengthen the stream.
 */
export async function emitDeltas(
  text,
  { charactersPerDelta = 12, deltasPerSecond = Infinity }: MockResponse,
  response,
  emitDelta,
) {
  const startedAt = performance.now();
  for (let index = 0; index * charactersPerDelta < text.length; index++) {
    const delayMs = startedAt + (index * 1000) / deltasPerSecond - performance.now();
    if (delayMs > 0) await sleep(delayMs);
    if (response.destroyed) return;
    emitDelta(text.slice(index * charactersPerDelta, (index + 1) * charactersPerDelta));
  }
}

/**
 * Returns an annotation with the parsed text of each PDF, or undefined unless the request uses the free "cloudflare-ai"
 * parser.
 */
function createFileAnnotations({ messages, plugins = [] }) {
  if (!plugins.some(({ pdf }) => pdf?.engine === "cloudflare-ai")) return undefined;
  const fileNames = messages.flatMap(getContentParts).flatMap(({ file }) => file?.filename ?? []);
  return fileNames.map((name) => ({
    type: "file",
    file: { hash: name, name, content: [{ type: "text", text: `Parsed words of ${name}` }] },
  }));
}

/** Writes `mockResponse` in the Chat Completions format, and stores the billed usage in `call.usage`. */
export async function sendCompletion(call, response, mockResponse: MockResponse, model) {
  const writer = createStreamWriter(call, response, mockResponse, model);
  if (mockResponse.pauseAt === "headers") await Promise.race([call.released, call.closed]);
  if (response.destroyed || mockResponse.streamFailure === "no-response") return response.destroy();

  const createJsonFailure = JSON_BODY_FAILURES[mockResponse.streamFailure];
  response.writeHead(200, {
    "content-type": createJsonFailure ? "application/json" : "text/event-stream",
    "x-generation-id": call.id,
  });
  call.accepted = true;
  if (createJsonFailure)
    return response.end(`\n   \n${JSON.stringify(createJsonFailure(writer, mockResponse.text ?? ""))}`);
  response.write(": OPENROUTER PROCESSING\n\n");

  const sendTextDelta = (content) => {
    call.sentText += content;
    call.timeline.push({ at: Date.now(), length: call.sentText.length });
    writer.sendChunk({ role: "assistant", content });
  };
  await emitDeltas(mockResponse.reasoning ?? "", mockResponse, response, (reasoning) => {
    call.sentReasoning += reasoning;
    writer.sendChunk({
      content: "",
      reasoning,
      reasoning_details: [{ type: "reasoning.text", text: reasoning, index: 0 }],
    });
  });
  await emitDeltas(mockResponse.text ?? "", mockResponse, response, sendTextDelta);
  if (mockResponse.pauseAt === "text") await Promise.race([call.released, call.closed]);
  await emitDeltas(mockResponse.remainingText ?? "", mockResponse, response, sendTextDelta);

  const failure = response.destroyed ? undefined : STREAM_FAILURES[mockResponse.streamFailure];
  if (failure?.isBilled !== false) call.usage = writer.computeStreamUsage();
  if (response.destroyed) return;
  if (failure) {
    await failure.endStream(writer);
  } else {
    const { toolCall } = mockResponse;
    const toolCalls = toolCall && [
      {
        index: 0,
        id: "call_1",
        type: "function",
        function: { name: toolCall.name, arguments: JSON.stringify(toolCall.input) },
      },
    ];
    writer.sendChunk(
      { content: "", annotations: createFileAnnotations(call.body), tool_calls: toolCalls, ...mockResponse.lastDelta },
      mockResponse.finishReason ?? (toolCall ? "tool_calls" : "stop"),
    );
    const usage = mockResponse.reportedUsage ?? { ...call.usage, ...(mockResponse.omitCost && { cost: undefined }) };
    writer.sendEvent({ ...writer.commonFields, choices: [], usage });
    writer.sendDone();
  }
  response.end();
}
