import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { Writable } from "node:stream";
import { buffer as readBuffer } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { AgentToken } from "@/protocol/agents";
import { getBackendPolicy } from "@/protocol/backend-policy";
import type { ApiFormatName } from "@/protocol/xray";
import { API_FORMATS } from "../api-formats/api-formats";
import type { RequestBody } from "../api-formats/request-body";
import type { ModelSelection } from "../catalog/model-selector";
import { AppError } from "../core/errors";
import type { GatewayProvider } from "../gateway/backend-registry";
import { maskSecret } from "../gateway/secret-mask";
import type { ForwardedResponse, ForwardingGateway } from "../gateway/types";
import type { RequestMeter } from "../model-client/request-meter";
import type { Attempt, UsageAttribution } from "../model-client/usage-recorder";
import { findClientPriceCeiling } from "../openrouter";
import type { Recording } from "../recordings/recording";
import type { PricedRequest, RequestPricingService } from "./request-pricing-service";
import { relayResponse } from "./response-relay";
import { readResponseUsage } from "./response-usage";
import { UpstreamHttpError } from "./upstream-http-error";
import { assertFitsWindow } from "./window-check";

interface ForwardedRequest {
  formatName: ApiFormatName;
  body: RequestBody;
  selection: ModelSelection;
  query: string;
  headers: OutgoingHttpHeaders;
  /** The token whose budget is charged. If undefined, the chat budget is charged. */
  token?: AgentToken;
  attribution: UsageAttribution;
  recording: Recording;
  signal: AbortSignal;
  /** Called on status 200. Returns the stream that receives the response body. */
  openClientStream: (upstreamResponse: IncomingMessage) => Writable;
}

interface PreparedRequest extends ForwardedRequest {
  gateway: ForwardingGateway;
  pricedRequest: PricedRequest;
}

// Delays the ledger write of an accepted request, so that it does not delay the first response bytes.
const ACCEPTANCE_WRITE_DELAY_MS = 10;

/** Sends an agent's request or a replay upstream in its vendor's API format, through `RequestMeter`. */
export class RequestForwarder {
  constructor(
    private readonly dependencies: {
      meter: RequestMeter;
      backends: GatewayProvider<"forwarding">;
      pricing: RequestPricingService;
      apiKey: string | undefined;
    },
  ) {}

  /** Sends `request` upstream and, on status 200, relays the response. Throws if nothing was relayed. */
  async forwardRequest(request: ForwardedRequest): Promise<void> {
    const { meter, pricing } = this.dependencies;
    const { selection, token, attribution, recording, signal } = request;
    const preparedRequest = await this.prepareRequest(request);
    const { pricedRequest } = preparedRequest;
    const attempts = meter.openAttempts({
      model: selection.model,
      attribution,
      estimatedInputTokens: { promptTokens: pricedRequest.estimatedPromptTokens },
      admit: ({ minPriceFactor }) => pricing.admitRequest(pricedRequest, token, minPriceFactor),
      signal,
    });
    let rejection: { error: UpstreamHttpError; responseBody: Buffer } | undefined;
    for await (const attempt of attempts) {
      const forwardedResponse = await this.sendAttempt(preparedRequest, attempt);
      if (forwardedResponse.response.statusCode === 200) {
        await this.relayAttempt(request, attempt, forwardedResponse);
        return;
      }
      rejection = await this.readRejection(request, attempt, forwardedResponse.response);
    }
    if (!rejection) return;
    recording.onResponseChunk(rejection.responseBody);
    throw rejection.error;
  }

  /** Prices `request`, and rejects it if its backend would truncate the prompt. */
  private async prepareRequest(request: ForwardedRequest): Promise<PreparedRequest> {
    const { backends, pricing } = this.dependencies;
    const { formatName, body, selection, recording, signal } = request;
    const { model } = selection;
    const format = API_FORMATS[formatName];
    const gateway = backends.getBackend(model).forwarding;
    const pricedRequest = await pricing.priceRequest(body, format, model);
    const windowTokens = await gateway.fetchWindowTokens?.(model.id, signal);
    if (windowTokens) assertFitsWindow(body, format, pricedRequest.factors.maxTokens, windowTokens);
    recording.setModel({ modelId: model.id, windowTokens: windowTokens ?? selection.windowTokens });
    return { ...request, gateway, pricedRequest };
  }

  /** Sends `request` once, with the limits of `attempt.admission`. Resolves when the response headers arrive. */
  private async sendAttempt(request: PreparedRequest, attempt: Attempt): Promise<ForwardedResponse> {
    const { formatName, body, selection, query, headers, recording, signal, gateway, pricedRequest } = request;
    const format = API_FORMATS[formatName];
    const routing = { ...selection.routing, ...attempt.admission.limits };
    const upstreamBody = body.replaceMembers({
      ...gateway.buildRequestOverrides(selection.model.id, routing, (key) => body.parseMember(key)),
      ...this.dependencies.pricing.buildOverrides(body, format, pricedRequest, attempt.admission),
    });
    recording.onRequestBody(formatName, upstreamBody);
    try {
      return await gateway.forward(format.path + query, {
        body: upstreamBody,
        headers,
        signals: [signal],
        onConnected: () => attempt.recordConnection(),
      });
    } catch (cause) {
      const { backendName } = getBackendPolicy(selection.model);
      throw new AppError("NETWORK_ERROR", `The connection to ${backendName} failed.`, { retryable: true, cause });
    }
  }

  /** Reads the error `response` and reports it to `attempt`. */
  private async readRejection({ body }: ForwardedRequest, attempt: Attempt, response: IncomingMessage) {
    // If the body is truncated, the error is built from the status code alone.
    const responseBody = await readBuffer(response).catch(() => Buffer.alloc(0));
    const error = new UpstreamHttpError(response, this.maskApiKey(responseBody.toString()));
    const hasClientCeiling = findClientPriceCeiling((key) => body.parseMember(key)) !== undefined;
    attempt.recordFailure({
      mayBeBilled: error.mayBeBilled,
      // The client receives the status and applies its own retry policy.
      retryable: false,
      // Omits `hostExclusion` if `hasClientCeiling` is true, so that a price ceiling set by the client is never raised.
      hostExclusion: hasClientCeiling ? undefined : error.hostExclusion,
    });
    return { error, responseBody };
  }

  /** Relays an accepted response to the client, then reports its usage to `attempt` and ends the recording. */
  private async relayAttempt(
    { formatName, recording, signal, openClientStream }: ForwardedRequest,
    attempt: Attempt,
    { response, upstreamId }: ForwardedResponse,
  ): Promise<void> {
    const format = API_FORMATS[formatName];
    const clientStream = openClientStream(response);
    const sanitizeLines = (lines: string) =>
      this.maskApiKey(format.droppedLinePattern ? lines.replace(format.droppedLinePattern, "") : lines);
    const acceptanceTimer = setTimeout(() => attempt.recordAcceptance({ upstreamId }), ACCEPTANCE_WRITE_DELAY_MS);
    const isComplete = await relayResponse(response, clientStream, sanitizeLines, (chunk) =>
      recording.onResponseChunk(chunk),
    );
    const isDisconnected = !isComplete && !signal.aborted;
    if (!isComplete) clientStream.destroy();
    clearTimeout(acceptanceTimer);
    await nextTurn();

    const responseUsage = readResponseUsage(format, this.maskApiKey(recording.getResponseBody().toString()));
    if (responseUsage.usage) attempt.recordUsage(responseUsage.usage);
    attempt.recordOutput(responseUsage.uncountedOutput);
    attempt.recordAcceptance({
      upstreamId: upstreamId ?? responseUsage.upstreamId,
      servedModelId: responseUsage.servedModelId,
    });
    const errorMessage =
      responseUsage.error ?? (isDisconnected ? "The connection broke before the answer ended." : undefined);
    if (errorMessage) recording.end("failed", errorMessage);
    else recording.end(isComplete ? "done" : "cut");
  }

  private maskApiKey(text: string): string {
    return maskSecret(text, this.dependencies.apiKey ?? "");
  }
}
