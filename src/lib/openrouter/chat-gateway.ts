import type { IncomingMessage } from "node:http";
import { text as readText } from "node:stream/consumers";
import { observeChunks } from "../gateway/http-transport";
import { sliceDeltas } from "../gateway/slice-deltas";
import type { ChatGateway, GatewayEvent, GenerationRequest } from "../gateway/types";
import { findDominantFileKind } from "./attachment-size";
import type { OpenRouterClient } from "./client";
import type { ErrorContext } from "./error-rules";
import { normalizeConnectionError, normalizeStreamError, TIMEOUT_ERROR } from "./errors";
import { buildChatRequest } from "./request";
import { CompletionReader, readEventData } from "./stream";

export class OpenRouterChatGateway implements ChatGateway {
  constructor(private readonly client: OpenRouterClient) {}

  async *stream(request: GenerationRequest): AsyncGenerator<GatewayEvent> {
    const { client } = this;
    const wireRequest = buildChatRequest(request);
    const body = Buffer.from(JSON.stringify(wireRequest));
    request.observer?.onRequestBody("chat", body);
    const timeoutController = new AbortController();
    const handleTimeout = () => timeoutController.abort();
    let timeoutTimer = setTimeout(handleTimeout, client.timeouts.connectMs);
    const connectionState = { isConnected: false };
    const errorContext: ErrorContext = {
      dataCollection: request.routing.dataCollection,
      dominantFileKind: findDominantFileKind(wireRequest, body.length),
    };
    const reader = new CompletionReader(client.apiKey, errorContext);
    let response: IncomingMessage | undefined;
    try {
      response = await client.sendRequest("/chat/completions", {
        body,
        signals: [request.signal, timeoutController.signal],
        onConnected: () => {
          connectionState.isConnected = true;
          request.onConnected?.();
          clearTimeout(timeoutTimer);
          timeoutTimer = setTimeout(handleTimeout, client.timeouts.idleMs).unref();
        },
      });
      if (response.statusCode !== 200) {
        yield { type: "failure", failure: await client.readErrorResponse(response, errorContext, request.observer) };
        return;
      }
      yield { type: "accepted", upstreamId: client.findUpstreamId(response) };
      const chunks = observeChunks(response, request.observer);
      const isStream = response.headers["content-type"]?.includes("text/event-stream");
      for await (const data of isStream ? readEventData(chunks) : [await readText(chunks)]) {
        timeoutTimer.refresh();
        yield* sliceDeltas(reader.read(data), request.signal);
        // A complete response is read to its end, so that its connection can be reused.
        if (reader.isDone && !response.complete) break;
      }
      yield* reader.finish();
    } catch (cause) {
      if (request.signal.aborted) return;
      if (connectionState.isConnected)
        yield* reader.finish({
          ...(timeoutController.signal.aborted ? TIMEOUT_ERROR : normalizeStreamError(cause)),
          cause,
        });
      else yield { type: "failure", failure: { ...normalizeConnectionError(cause), cause, mayBeBilled: false } };
    } finally {
      clearTimeout(timeoutTimer);
      response?.destroy();
    }
  }
}
