import { getArrayAtPath, getNumberAtPath, getStringAtPath } from "@/protocol/json";
import { AppError } from "../core/errors";
import type { HttpRequestOptions } from "../gateway/http-transport";
import type { ForwardedResponse, ForwardingGateway } from "../gateway/types";
import type { OllamaClient } from "./client";
import { toOllamaName } from "./local-model-ids";

export class OllamaForwardingGateway implements ForwardingGateway {
  constructor(private readonly client: OllamaClient) {}

  async forward(path: string, options: HttpRequestOptions): Promise<ForwardedResponse> {
    return { response: await this.client.sendRequest(`/v1${path}`, options) };
  }

  buildRequestOverrides(modelId: string) {
    return { model: toOllamaName(modelId) };
  }

  /**
   * Loads the model with Ollama's default options and returns its context window. An already loaded instance may have
   * the `num_ctx` of a chat request.
   */
  async fetchWindowTokens(modelId: string, signal: AbortSignal): Promise<number> {
    const model = toOllamaName(modelId);
    await this.client.fetchLocalModel(modelId, signal);
    await this.client.requestJson("/api/generate", [signal], { model, stream: false });
    const loadedModel = getArrayAtPath(await this.client.requestJson("/api/ps", [signal]), "models").find(
      (entry) => getStringAtPath(entry, "name") === model,
    );
    const windowTokens = getNumberAtPath(loadedModel, "context_length");
    if (!windowTokens)
      throw new AppError("MODEL_UNAVAILABLE", `Ollama does not say what window ${model} has. Update Ollama.`);
    return windowTokens;
  }
}
