import { getAtPath } from "@/protocol/json";
import type { HttpRequestOptions } from "../gateway/http-transport";
import type { BodyMemberReader, ForwardedResponse, ForwardingGateway, Routing } from "../gateway/types";
import type { OpenRouterClient } from "./client";
import { buildMaxPrice } from "./request";

/** Returns the price ceiling that the client set in its request body, or undefined. */
export const findClientPriceCeiling = (readMember: BodyMemberReader) => getAtPath(readMember("provider"), "max_price");

export class OpenRouterForwardingGateway implements ForwardingGateway {
  constructor(private readonly client: OpenRouterClient) {}

  async forward(path: string, options: HttpRequestOptions): Promise<ForwardedResponse> {
    const response = await this.client.sendRequest(path, options);
    return { response, upstreamId: this.client.findUpstreamId(response) };
  }

  /** Merges `routing` into the client's `provider` preferences. Where both set a limit, the stricter value applies. */
  buildRequestOverrides(modelId: string, routing: Routing, readMember: BodyMemberReader) {
    const maxPrice = buildMaxPrice(routing, findClientPriceCeiling(readMember));
    const providerOverrides = {
      ...(routing.dataCollection === "deny" && { data_collection: "deny" }),
      ...(maxPrice && { max_price: maxPrice }),
    };
    return {
      model: modelId,
      ...(Object.keys(providerOverrides).length > 0 && {
        provider: { ...Object(readMember("provider")), ...providerOverrides },
      }),
    };
  }
}
