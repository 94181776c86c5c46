import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text as readText } from "node:stream/consumers";
import { getAtPath, getNumberAtPath, getStringAtPath, parseJson } from "@/protocol/json";
import { getWindowTokens } from "@/protocol/models";
import { findErrorMessage } from "../api-formats/api-format";
import { observeChunks } from "../gateway/http-transport";
import { sliceDeltas } from "../gateway/slice-deltas";
import type { ChatGateway, GatewayEvent, GenerationRequest } from "../gateway/types";
import type { OllamaClient } from "./client";
import { createOllamaError, toGatewayFailure } from "./errors";
import { toOllamaName } from "./local-model-ids";

function buildChatRequest(
  { modelId, messages, maxTokens, effort, temperature }: GenerationRequest,
  windowTokens: number,
) {
  return {
    model: toOllamaName(modelId),
    messages: messages.map(({ role, text, files }) => ({
      role,
      content: text,
      images: files?.map(({ path }) => readFileSync(path, "base64")),
    })),
    think: effort === "none" || effort === "on" ? effort === "on" : effort,
    // By default, Ollama silently drops the oldest messages when the prompt exceeds `num_ctx`.
    truncate: false,
    shift: false,
    options: { num_ctx: windowTokens, num_predict: maxTokens, temperature },
  };
}

export function* parseStreamLine(line: unknown): Generator<GatewayEvent> {
  if (findErrorMessage(line)) throw createOllamaError(undefined, findErrorMessage(line));
  const [reasoning, content] = [
    getStringAtPath(line, "message", "thinking"),
    getStringAtPath(line, "message", "content"),
  ];
  if (reasoning) yield { type: "reasoning.delta", text: reasoning };
  if (content) yield { type: "content.delta", text: content };
  if (!getAtPath(line, "done")) return;
  yield {
    type: "usage",
    promptTokens: getNumberAtPath(line, "prompt_eval_count"),
    completionTokens: getNumberAtPath(line, "eval_count"),
    cost: 0,
  };
  yield { type: "end", finishReason: getStringAtPath(line, "done_reason") === "length" ? "length" : "stop" };
}

export class OllamaChatGateway implements ChatGateway {
  constructor(private readonly client: OllamaClient) {}

  /**
   * Streams through Ollama's native `/api/chat`, because its compatible APIs can neither set the context window nor
   * reject an overflow.
   */
  async *stream(request: GenerationRequest): AsyncGenerator<GatewayEvent> {
    const { signal, observer, onConnected } = request;
    let response: IncomingMessage | undefined;
    let isAccepted = false;
    try {
      const model = await this.client.fetchLocalModel(request.modelId, signal);
      const body = Buffer.from(JSON.stringify(buildChatRequest(request, getWindowTokens(model))));
      observer?.onRequestBody("ollama", body);
      response = await this.client.sendRequest("/api/chat", { body, signals: [signal], onConnected });
      const chunks = observeChunks(response, observer);
      if (response.statusCode !== 200)
        throw createOllamaError(response.statusCode, findErrorMessage(parseJson(await readText(chunks))));
      isAccepted = true;
      yield { type: "accepted", host: "Ollama" };
      for await (const line of createInterface({ input: Readable.from(chunks) }).on("error", () => {})) {
        for await (const event of sliceDeltas(parseStreamLine(parseJson(line)), signal)) {
          yield event;
          if (event.type === "end") return;
        }
      }
      throw new Error("The Ollama stream ended without a line with done: true.");
    } catch (error) {
      if (signal.aborted) return;
      yield { type: "failure", failure: toGatewayFailure(error, isAccepted) };
    } finally {
      response?.destroy();
    }
  }
}
