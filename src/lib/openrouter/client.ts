import type { IncomingMessage } from "node:http";
import { text as readText } from "node:stream/consumers";
import type { z } from "zod";
import { AppError } from "../core/errors";
import {
  type HttpRequestOptions,
  IDLE_TIMEOUT_MS,
  isBillableErrorStatus,
  observeChunks,
  sendHttpRequest,
} from "../gateway/http-transport";
import { maskSecret } from "../gateway/secret-mask";
import type { GatewayFailure, TrafficObserver } from "../gateway/types";
import type { ErrorContext } from "./error-rules";
import { normalizeConnectionError, normalizeErrorBody } from "./errors";
import { parseBody } from "./schemas";
import type { OpenRouterOptions, Timeouts } from "./types";

const DEFAULT_TIMEOUTS: Timeouts = { connectMs: 15_000, idleMs: IDLE_TIMEOUT_MS, metadataMs: 30_000 };

/** Sends authenticated HTTP requests to OpenRouter, and masks the API key in the responses that it reads. */
export class OpenRouterClient {
  readonly apiKey: string;
  readonly timeouts: Timeouts;
  private readonly baseUrl: string;

  constructor({ baseUrl, apiKey = "", timeouts }: OpenRouterOptions) {
    this.baseUrl = baseUrl;
    this.apiKey = apiKey;
    this.timeouts = { ...DEFAULT_TIMEOUTS, ...timeouts };
  }

  sendRequest(path: string, { headers, ...options }: HttpRequestOptions): Promise<IncomingMessage> {
    // `HTTP-Referer` is omitted, because OpenRouter would create a public page with this app's usage.
    return sendHttpRequest(this.baseUrl + path, {
      ...options,
      headers: { ...headers, ...(this.apiKey && { authorization: `Bearer ${this.apiKey}` }) },
    });
  }

  async fetchJson<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.infer<Schema>> {
    const throwConnectionError = (cause: unknown) => {
      const { code, message } = normalizeConnectionError(cause);
      throw new AppError(code, message, { retryable: true, cause });
    };
    const response = await this.sendRequest(path, { signals: [AbortSignal.timeout(this.timeouts.metadataMs)] }).catch(
      throwConnectionError,
    );
    if (response.statusCode !== 200) {
      const { code, message, retryable } = await this.readErrorResponse(response);
      const outageMessage = `OpenRouter answered with status ${response.statusCode}. Retry later.`;
      const isAccountError = [401, 402, 403].includes(response.statusCode ?? 0);
      throw new AppError(code, isAccountError ? message : outageMessage, { retryable });
    }
    const body = parseBody(schema, maskSecret(await readText(response).catch(throwConnectionError), this.apiKey));
    if (body === undefined)
      throw new AppError("PROVIDER_UNAVAILABLE", "OpenRouter's reply was unreadable. Retry later.");
    return body;
  }

  async readErrorResponse(
    response: IncomingMessage,
    context: ErrorContext = {},
    observer?: TrafficObserver,
  ): Promise<GatewayFailure> {
    const body = maskSecret(await readText(observeChunks(response, observer)).catch(() => ""), this.apiKey);
    const failure = normalizeErrorBody(body, { ...context, httpStatus: response.statusCode });
    return {
      ...failure,
      retryAfterMs: failure.retryAfterMs ?? (Number(response.headers["retry-after"]) * 1000 || undefined),
      mayBeBilled: isBillableErrorStatus(response.statusCode),
    };
  }

  /** Returns the id of the request's cost record, from the headers of `response`. */
  findUpstreamId(response: IncomingMessage): string | undefined {
    const upstreamId = response.headersDistinct["x-generation-id"]?.[0];
    return upstreamId ? maskSecret(upstreamId, this.apiKey) : undefined;
  }
}
