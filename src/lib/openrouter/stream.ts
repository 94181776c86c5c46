import { createParser } from "eventsource-parser";
import type { FinishReason } from "@/protocol/generation";
import { maskSecret, StreamingSecretMask } from "../gateway/secret-mask";
import type { GatewayEvent, GatewayFailure } from "../gateway/types";
import type { ErrorContext } from "./error-rules";
import { CONNECTION_LOST_ERROR, hasErrorType, MAX_EVENT_CHARACTERS, normalizeError } from "./errors";
import { normalizeUsage } from "./pricing";
import { chunkSchema, parseBody, type WireChunk, type WireDelta, type WireError } from "./schemas";

const normalizeFinishReason = (reason: string | undefined): FinishReason =>
  reason === "length" || reason === "tool_calls" ? reason : "stop";

/** Splits `content`, which is a string or a list of parts, into text and thinking. */
function splitContent(content: WireDelta["content"] = ""): { text: string; thinking: string } {
  if (typeof content === "string") return { text: content, thinking: "" };
  const result = { text: "", thinking: "" };
  for (const { type, text = "", thinking = "" } of content) {
    result.thinking += thinking;
    result[type === "thinking" || type === "reasoning" ? "thinking" : "text"] += text;
  }
  return result;
}

/** Converts the chunks of one response into gateway events. `finish` emits the single terminal event. */
export class CompletionReader {
  /** Whether upstream sent `[DONE]`. */
  isDone = false;
  private lastMetadataKey = "";
  private hasOutput = false;
  private finishReason: string | undefined;
  private error: Partial<WireError> | undefined;
  private readonly toolCallIds = new Map<number, string>();
  private readonly contentMask: StreamingSecretMask;
  private readonly reasoningMask: StreamingSecretMask;

  constructor(
    private readonly apiKey: string,
    private readonly errorContext: ErrorContext = {},
  ) {
    this.contentMask = new StreamingSecretMask(apiKey);
    this.reasoningMask = new StreamingSecretMask(apiKey);
  }

  *read(data: string): Generator<GatewayEvent> {
    this.isDone ||= data.trim() === "[DONE]";
    const chunk = this.isDone ? undefined : parseBody(chunkSchema, maskSecret(data, this.apiKey));
    if (!chunk) return;
    const choice = chunk.choices?.[0];
    this.error = chunk.error ?? choice?.error ?? this.error;
    this.finishReason = choice?.finish_reason ?? this.finishReason;
    yield* this.readMetadata(chunk);
    const delta = choice?.delta ?? choice?.message;
    if (delta) yield* this.readDelta(delta);
    if (chunk.usage) yield normalizeUsage(chunk.usage);
  }

  /**
   * Flushes buffered text and emits `end` or `failure`. Reports `interruptionError` if upstream sent no `[DONE]`,
   * finish reason or error.
   */
  *finish(interruptionError: Omit<GatewayFailure, "mayBeBilled"> = CONNECTION_LOST_ERROR): Generator<GatewayEvent> {
    yield* this.emitTextDelta("reasoning.delta", this.reasoningMask.flush());
    yield* this.emitTextDelta("content.delta", this.contentMask.flush());
    if (this.isLengthLimitError()) return yield { type: "end", finishReason: "length" };
    const failure = this.findReportedFailure() ?? (this.isDone || this.finishReason ? undefined : interruptionError);
    if (failure) yield { type: "failure", failure: { ...failure, mayBeBilled: true } };
    else yield { type: "end", finishReason: normalizeFinishReason(this.finishReason) };
  }

  /**
   * Returns true if the host reported a token limit reached during generation as an error instead of a finish reason.
   */
  private isLengthLimitError(): boolean {
    const { error = {} } = this;
    return (
      hasErrorType(error, "max_tokens_exceeded") ||
      (this.hasOutput && hasErrorType(error, "context_length_exceeded", "token_limit_exceeded"))
    );
  }

  private findReportedFailure() {
    if (this.finishReason === "content_filter") return normalizeError({ ...this.error, error_type: "content_filter" });
    const hasCause = this.error?.code !== undefined || this.error?.message !== undefined;
    if (this.finishReason === "error" && !hasCause) return normalizeError({ error_type: "provider_unavailable" });
    return this.error && normalizeError(this.error, { ...this.errorContext, httpStatus: 200 });
  }

  private *readMetadata({ id, model, provider }: WireChunk): Generator<GatewayEvent> {
    const metadataKey = [id, model, provider].join("");
    if (!metadataKey || metadataKey === this.lastMetadataKey) return;
    this.lastMetadataKey = metadataKey;
    yield { type: "accepted", upstreamId: id, servedModelId: model, host: provider };
  }

  private *readDelta(delta: WireDelta): Generator<GatewayEvent> {
    // `reasoning_details` duplicates `reasoning` if both are present. Encrypted details have no text.
    const { text, thinking } = splitContent(delta.content);
    const reasoning =
      delta.reasoning || delta.reasoning_details?.map((part) => part.text ?? part.summary).join("") || thinking;
    if (reasoning) yield* this.emitTextDelta("reasoning.delta", this.reasoningMask.push(reasoning));
    const content = text + (delta.refusal ?? "");
    if (content) yield* this.emitTextDelta("content.delta", this.contentMask.push(content));

    for (const [arrayIndex, { index = arrayIndex, id, function: call }] of (delta.tool_calls ?? []).entries()) {
      let toolCallId = this.toolCallIds.get(index);
      if (toolCallId === undefined) {
        toolCallId = id || `call-${index}`;
        this.toolCallIds.set(index, toolCallId);
        yield { type: "tool.start", toolCallId, name: call?.name ?? "" };
      }
      if (call?.arguments) yield { type: "tool.delta", toolCallId, argumentsDelta: call.arguments };
    }
    for (const { url_citation, file } of delta.annotations ?? []) {
      if (url_citation) yield { type: "citation", url: url_citation.url, title: url_citation.title ?? "" };
      if (file?.content)
        yield {
          type: "file.parsed",
          name: file.name,
          text: file.content.flatMap((part) => part.text ?? []).join("\n"),
        };
    }
    for (const { image_url } of delta.images ?? []) {
      const dataUrlPrefix = /^data:[^,]*;base64,/.exec(image_url.url)?.[0];
      if (dataUrlPrefix)
        yield { type: "image", bytes: Buffer.from(image_url.url.slice(dataUrlPrefix.length), "base64") };
    }
  }

  private *emitTextDelta(type: "content.delta" | "reasoning.delta", text: string): Generator<GatewayEvent> {
    if (!text) return;
    this.hasOutput = true;
    yield { type, text };
  }
}

/** Yields the `data` field of each complete SSE event in `body`. Comments and a truncated final event are dropped. */
export async function* readEventData(body: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  const pendingData: string[] = [];
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARACTERS,
    onEvent: ({ data }) => pendingData.push(data),
    onError: (error) => {
      if (error.type === "max-buffer-size-exceeded") throw error;
    },
  });
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield* pendingData.splice(0);
  }
}
