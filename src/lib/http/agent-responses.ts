import type { ServerResponse } from "node:http";
import { UpstreamHttpError } from "../agent-proxy/upstream-http-error";
import type { App } from "../app";
import { toAppError } from "../core/errors";
import type { ApiFormat } from "../api-formats/api-format";

/** Returns the aliases and catalog models in a shape that both Anthropic and OpenAI clients can parse. */
export function listModels({ catalog, settings }: App) {
  const modelEntries = [
    ...settings.current.aliases.map(({ name, modelId }) => ({ id: name, model: catalog.get(modelId) })),
    ...catalog.list().map((model) => ({ id: model.id, model })),
  ];
  const data = modelEntries.flatMap(({ id, model }) => {
    const listedAt = model?.metadata.listedAt ?? 0;
    return model
      ? {
          id,
          object: "model",
          created: Math.floor(listedAt / 1000),
          owned_by: model.provider ?? "",
          context_length: model.contextLength,
          type: "model",
          display_name: model.name,
          created_at: new Date(listedAt).toISOString(),
        }
      : [];
  });
  return { object: "list", data, has_more: false, first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null };
}

export function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response
    .writeHead(status, { "content-type": "application/json", "cache-control": "no-store", ...headers })
    .end(JSON.stringify(body));
}

// Claude Code compacts its history after a 400 with this phrase. OpenAI clients check the error code instead.
const OVERFLOW_PHRASE = "prompt is too long";

function sendOverflowError(response: ServerResponse, format: ApiFormat, detail: string): void {
  const message = detail.includes(OVERFLOW_PHRASE) ? detail : `${OVERFLOW_PHRASE}: ${detail}`;
  sendJson(response, 400, format.buildErrorBody(400, "context_length_exceeded", message), {
    "x-should-retry": "false",
  });
}

/**
 * Sends `error` in `format`. A retryable error retains its status. Most other errors get `format.nonRetryableStatus`,
 * so that clients do not retry.
 */
export function sendError(response: ServerResponse, format: ApiFormat, error: unknown): void {
  const isUpstreamError = error instanceof UpstreamHttpError;
  const { status: originalStatus, message } = isUpstreamError ? error : toAppError(error);
  if ((isUpstreamError ? error : toAppError(error).details).code === "CONTEXT_TOO_LARGE")
    return sendOverflowError(response, format, message);
  const { code, retryable } = isUpstreamError
    ? { code: "UPSTREAM_ERROR", retryable: originalStatus === 408 || originalStatus === 429 || originalStatus >= 500 }
    : toAppError(error).details;
  // An upstream 400 is preserved because clients correct the request in response, for example by compacting the
  // history.
  const shouldPreserveStatus =
    retryable ||
    (isUpstreamError
      ? originalStatus === 400
      : ["UNAUTHENTICATED", "TOO_LARGE", "NOT_FOUND", "INVALID_REQUEST", "MODEL_REQUIRED"].includes(code));
  const status = shouldPreserveStatus ? originalStatus : format.nonRetryableStatus;
  sendJson(response, status, format.buildErrorBody(status, code, message), {
    "x-should-retry": String(retryable),
    ...(isUpstreamError && error.retryAfter && { "retry-after": error.retryAfter }),
  });
}
