import type { IncomingMessage } from "node:http";
import { text as readText } from "node:stream/consumers";
import { parseJson } from "@/protocol/json";
import type { ModelDefinition } from "@/protocol/models";
import { findErrorMessage } from "../api-formats/api-format";
import { AppError } from "../core/errors";
import { type HttpRequestOptions, sendHttpRequest } from "../gateway/http-transport";
import { createOllamaError, UNREACHABLE_MESSAGE } from "./errors";
import { toOllamaName } from "./local-model-ids";
import { parseOllamaModel } from "./models";

export const METADATA_TIMEOUT_MS = 10_000;

/** Sends HTTP requests to the Ollama server at `baseUrl`. */
export class OllamaClient {
  constructor(private readonly baseUrl: string) {}

  sendRequest(path: string, options: HttpRequestOptions): Promise<IncomingMessage> {
    return sendHttpRequest(this.baseUrl + path, options);
  }

  /**
   * Fetches the current definition of `modelId`, which may have been removed or replaced since the last sync. Throws
   * MODEL_UNAVAILABLE unless it is a local chat model.
   */
  async fetchLocalModel(modelId: string, signal: AbortSignal): Promise<ModelDefinition> {
    const name = toOllamaName(modelId);
    const model = parseOllamaModel(
      { name },
      await this.requestJson("/api/show", [signal, AbortSignal.timeout(METADATA_TIMEOUT_MS)], { model: name }),
    );
    if (!model)
      throw new AppError(
        "MODEL_UNAVAILABLE",
        `${name} is not a chat model that runs on this Ollama's own machine. Pick another.`,
      );
    return model;
  }

  async requestJson(path: string, signals: AbortSignal[], body?: object): Promise<unknown> {
    const rejectAsUnreachable = (cause: unknown) =>
      Promise.reject(new AppError("NETWORK_ERROR", UNREACHABLE_MESSAGE, { cause }));
    const response = await this.sendRequest(path, {
      signals,
      body: body && Buffer.from(JSON.stringify(body)),
    }).catch(rejectAsUnreachable);
    const responseBody = parseJson(await readText(response).catch(rejectAsUnreachable));
    if (response.statusCode !== 200) throw createOllamaError(response.statusCode, findErrorMessage(responseBody));
    return responseBody;
  }
}
