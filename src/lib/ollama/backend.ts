import type { Backend } from "../gateway/types";
import { OllamaChatGateway } from "./chat-gateway";
import { OllamaClient } from "./client";
import { OllamaForwardingGateway } from "./forwarding-gateway";
import { OllamaModelListGateway } from "./model-list-gateway";

export function createOllamaBackend(baseUrl: string): Backend {
  const client = new OllamaClient(baseUrl);
  return {
    chat: new OllamaChatGateway(client),
    forwarding: new OllamaForwardingGateway(client),
    modelList: new OllamaModelListGateway(client),
  };
}
