import type { ModelDefinition } from "@/protocol/models";
import type { ModelListGateway } from "../gateway/types";
import type { OpenRouterClient } from "./client";
import { normalizeCatalog } from "./models";
import { catalogSchema } from "./schemas";

export class OpenRouterModelListGateway implements ModelListGateway {
  constructor(private readonly client: OpenRouterClient) {}

  async listModels(): Promise<ModelDefinition[]> {
    return normalizeCatalog((await this.client.fetchJson("/models", catalogSchema)).data ?? []);
  }
}
