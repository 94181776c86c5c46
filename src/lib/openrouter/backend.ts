import { OpenRouterBillingGateway } from "./billing-gateway";
import { OpenRouterChatGateway } from "./chat-gateway";
import { OpenRouterClient } from "./client";
import { OpenRouterForwardingGateway } from "./forwarding-gateway";
import { OpenRouterModelListGateway } from "./model-list-gateway";
import type { OpenRouterOptions } from "./types";

export function createOpenRouterBackend(options: OpenRouterOptions) {
  const client = new OpenRouterClient(options);
  return {
    chat: new OpenRouterChatGateway(client),
    forwarding: new OpenRouterForwardingGateway(client),
    modelList: new OpenRouterModelListGateway(client),
    billing: new OpenRouterBillingGateway(client),
  };
}
