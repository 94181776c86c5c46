import { ParseError } from "eventsource-parser";
import type { NormalizedAIError } from "@/protocol/errors";
import type { GatewayFailure } from "../gateway/types";
import { getErrorCode } from "../core/errors";
import { classifyError, type ErrorContext } from "./error-rules";
import { findHostExclusion } from "./host-exclusion";
import { findJsonMessage, GENERIC_HOST_MESSAGE, getHostMessage } from "../api-formats/host-message";
import { chunkSchema, parseBody, type WireError } from "./schemas";

const MAX_QUOTE_CHARACTERS = 240;
// Only the first 2,000 characters of an error message are matched, which bounds the matching time if the message echoes
// the request.
const MAX_MATCHED_CHARACTERS = 2000;

/**
 * Formats upstream's error message for display. `metadata.raw` can contain account details and the prompt, so only its
 * JSON message field is used.
 */
function formatUpstreamMessage({ message, metadata }: Partial<WireError>): string | undefined {
  const hostMessage = findJsonMessage(metadata?.raw ?? "");
  const upstreamMessage = hostMessage ?? (message === GENERIC_HOST_MESSAGE ? undefined : message);
  return (
    upstreamMessage &&
    `${metadata?.provider_name ?? "OpenRouter"} said: ${upstreamMessage.slice(0, MAX_QUOTE_CHARACTERS)}`
  );
}

export function hasErrorType(error: Partial<WireError>, ...types: string[]): boolean {
  const errorTypes = [error.code, error.error_type, error.metadata?.error_type, error.availability?.code];
  return types.some((type) => errorTypes.includes(type));
}

export function normalizeError(
  error: Partial<WireError>,
  context: ErrorContext = {},
): Omit<GatewayFailure, "mayBeBilled"> {
  const { message = "", metadata, availability } = error;
  const status = typeof error.code === "number" ? error.code : (error.http_status ?? context.httpStatus);
  const messages = [message, getHostMessage(error)].map((text) => text.slice(0, MAX_MATCHED_CHARACTERS));
  const classification = classifyError({
    ...context,
    status,
    metadata,
    isFromHost: message === GENERIC_HOST_MESSAGE || Boolean(metadata?.provider_name ?? metadata?.raw),
    hasStatus: (...statuses) => status !== undefined && statuses.includes(status),
    hasType: (...types) => hasErrorType(error, ...types),
    matchesMessage: (pattern) => messages.some((text) => pattern.test(text)),
  });
  const affordableTokens = /can only afford (\d+)/i.exec(message)?.[1];
  return {
    code: classification.code,
    message: [classification.message, classification.includesUpstreamMessage && formatUpstreamMessage(error)]
      .filter(Boolean)
      .join(" "),
    retryable: availability?.retryable ?? classification.retryable ?? false,
    remedy: classification.remedy,
    rejectedFileKind: classification.rejectedFileKind,
    status,
    hostExclusion: findHostExclusion(status, message),
    affordableTokens: affordableTokens ? Number(affordableTokens) : undefined,
    retryAfterMs: availability?.retry_after && availability.retry_after * 1000,
  };
}

/** Normalizes an error response. `body` may be invalid JSON, such as a CDN's HTML error page. */
export const normalizeErrorBody = (body: string, context: ErrorContext) =>
  normalizeError(parseBody(chunkSchema, body)?.error ?? {}, context);

/** Normalizes the socket error `cause` of a request that failed before its connection was established. */
export function normalizeConnectionError(cause: unknown): NormalizedAIError {
  const code = getErrorCode(cause);
  const adviceMessage = /CERT|SSL|TLS|EPROTO|SIGNATURE/.test(code ?? "")
    ? "The secure connection failed: check the server's clock, and any proxy or Wi-Fi sign-in page, then retry."
    : "Check its internet connection, then retry.";
  return {
    code: "NETWORK_ERROR",
    message: `The server could not reach OpenRouter${code ? ` (${code})` : ""}. ${adviceMessage}`,
    retryable: true,
  };
}

export const CONNECTION_LOST_ERROR: NormalizedAIError = {
  code: "NETWORK_ERROR",
  message: "The connection to OpenRouter broke before the answer ended. Retry.",
  retryable: true,
};

// One SSE event can contain several generated images of a few megabytes each.
export const MAX_EVENT_CHARACTERS = 64_000_000;

/** Normalizes the exception `cause` thrown while a response body was being read. */
export function normalizeStreamError(cause: unknown): NormalizedAIError {
  if (!(cause instanceof ParseError)) return CONNECTION_LOST_ERROR;
  return {
    code: "PROVIDER_UNAVAILABLE",
    message: `The host sent a piece of the answer larger than ${MAX_EVENT_CHARACTERS / 1e6} MB. Retry, or pick another model.`,
    retryable: true,
    remedy: "pick-model",
  };
}

export const TIMEOUT_ERROR = normalizeError({ code: "timeout" });
