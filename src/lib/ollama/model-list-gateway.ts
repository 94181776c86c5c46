import { getArrayAtPath, getStringAtPath } from "@/protocol/json";
import type { ModelDefinition } from "@/protocol/models";
import type { ModelListGateway } from "../gateway/types";
import { METADATA_TIMEOUT_MS, type OllamaClient } from "./client";
import { parseOllamaModel } from "./models";

export class OllamaModelListGateway implements ModelListGateway {
  constructor(private readonly client: OllamaClient) {}

  async listModels(): Promise<ModelDefinition[]> {
    const signals = [AbortSignal.timeout(METADATA_TIMEOUT_MS)];
    const fetchModelDefinition = async (tagsEntry: unknown) => {
      const model = getStringAtPath(tagsEntry, "name");
      const showResponse = await this.client.requestJson("/api/show", signals, { model }).catch(() => undefined);
      return parseOllamaModel(tagsEntry, showResponse);
    };
    const tagsEntries = getArrayAtPath(await this.client.requestJson("/api/tags", signals), "models");
    const models = await Promise.all(tagsEntries.map(fetchModelDefinition));
    return models.filter((model) => model !== undefined);
  }
}
