import type { ErrorDetails } from "@/protocol/errors";
import { isProxyErrorResponse } from "@/protocol/offline";
import { buildSignInUrl } from "@/protocol/routes";
import { replaceDocument } from "../routing/navigation";
import { clearLocalData, hasPendingSignOut } from "../storage/local-storage";

const DEFAULT_IDLE_TIMEOUT_MS = 20_000;
const GATEWAY_STATUSES = [502, 503, 504];
const IDLE_CHECK_INTERVAL_MS = 1000;
// Upload rate of a weak cellular connection. It extends the first idle timeout, so that uploading a long prompt does
// not time out.
const MIN_UPLOAD_CHARACTERS_PER_MS = 10;

export class ApiError extends Error {
  constructor(
    readonly details: ErrorDetails,
    /**
     * False after a network failure, when the request may or may not have taken effect. Only such errors are retried.
     */
    readonly hasResponse: boolean,
    options?: ErrorOptions,
  ) {
    super(details.message, options);
  }
}

export const createNetworkError = (cause?: unknown) =>
  new ApiError(
    {
      code: "NETWORK_ERROR",
      message: "The server is out of reach. Check the connection, then retry.",
      retryable: true,
    },
    false,
    { cause },
  );

export function throwNetworkError(cause: unknown): never {
  throw createNetworkError(cause);
}

let lastLoggedError: unknown;

/**
 * Converts `error` to an `ApiError`. An exception of any other type is a client bug: it is logged and wrapped as
 * non-retryable.
 */
export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  // Logs `error` only once, since several handlers may call `toApiError` with the same exception.
  if (error !== lastLoggedError) console.error(error);
  lastLoggedError = error;
  const message = `This page hit an error (${String(error)}). Reload it.`;
  return new ApiError({ code: "UNKNOWN", message, retryable: false }, true, { cause: error });
}

export interface ApiRequest {
  method?: "GET" | "POST" | "PATCH" | "DELETE";
  /** Serialized as JSON, unless it is an `ArrayBuffer`. */
  body?: unknown;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/**
 * Navigates to the sign-in page. `clearsLocalData` deletes the browser's stored data first; otherwise drafts and the
 * outbox persist until the next sign-in.
 */
export function redirectToSignIn({
  clearsLocalData,
  returnTo = "",
}: {
  clearsLocalData: boolean;
  returnTo?: string;
}): void {
  const navigateToSignIn = () => replaceDocument(() => buildSignInUrl(returnTo));
  // During a sign-out, any request can receive a 401. Navigation waits for `clearLocalData`, which it would otherwise
  // interrupt.
  if (clearsLocalData || hasPendingSignOut()) void clearLocalData().finally(navigateToSignIn);
  else navigateToSignIn();
}

export const isAuthenticationError = ({ code }: ErrorDetails) => code === "UNAUTHENTICATED" || code === "SESSION_ENDED";

function encodeRequest({ body, method = body ? "POST" : "GET" }: ApiRequest) {
  if (body instanceof ArrayBuffer) return { method, body };
  const headers = body ? { "content-type": "application/json" } : undefined;
  return { method, headers, body: body === undefined ? undefined : JSON.stringify(body) };
}

/** Builds the error for a failure `status`. Without the app's error body, the response came from a proxy or a crash. */
function createResponseError(status: number, body: string): ApiError {
  let cause: unknown;
  try {
    const { error }: { error?: ErrorDetails } = JSON.parse(body);
    if (error?.code) return new ApiError(error, true);
  } catch (parseError) {
    cause = parseError;
  }
  if (GATEWAY_STATUSES.includes(status)) return createNetworkError(new Error(`HTTP status ${status}`, { cause }));
  const isRetryable = status >= 500 || status === 408 || status === 429;
  const message = `The server answered with status ${status} and no explanation. Retry, or run “spchat doctor” on it.`;
  return new ApiError({ code: "UNKNOWN", message, retryable: isRetryable }, !isRetryable, { cause });
}

async function fetchResponse(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(throwNetworkError);
  if (isProxyErrorResponse(response))
    throw createNetworkError(new Error(`Tunnel error page with status ${response.status}`));
  if (response.ok) return response;

  const error = createResponseError(response.status, await response.text().catch(throwNetworkError));
  if (isAuthenticationError(error.details))
    redirectToSignIn({ clearsLocalData: error.details.code === "SESSION_ENDED", returnTo: location.pathname });
  throw error;
}

/**
 * Passes each chunk of the response body to `onChunk` and awaits its result. Resolves with the headers. `timeoutMs` is
 * an idle timeout in wall-clock time, since iOS can resume with a disconnected stream that still reports itself open.
 */
export async function readChunks(
  path: string,
  { signal, timeoutMs = DEFAULT_IDLE_TIMEOUT_MS, ...options }: ApiRequest,
  onChunk: (chunk: Uint8Array<ArrayBuffer>) => unknown,
): Promise<Headers> {
  const abortController = new AbortController();
  const encodedRequest = encodeRequest(options);
  const bodyLength =
    encodedRequest.body instanceof ArrayBuffer ? encodedRequest.body.byteLength : (encodedRequest.body?.length ?? 0);
  let lastActivityAt = Date.now() + bodyLength / MIN_UPLOAD_CHARACTERS_PER_MS;
  let wasIdle = false;
  // Aborts on the second consecutive idle check, so that a response received while the device was suspended is read
  // first.
  const idleCheckTimer = setInterval(() => {
    const isIdle = Date.now() - lastActivityAt > timeoutMs;
    if (isIdle && wasIdle) abortController.abort(new DOMException(`No data for ${timeoutMs} ms`, "TimeoutError"));
    wasIdle = isIdle;
  }, IDLE_CHECK_INTERVAL_MS);
  try {
    const { body, headers } = await fetchResponse(path, {
      ...encodedRequest,
      signal: AbortSignal.any([abortController.signal, ...(signal ? [signal] : [])]),
    });
    // Uses a reader, since iOS does not support `for await` on streams.
    const reader = body?.getReader();
    while (reader) {
      const { done, value } = await reader.read().catch(throwNetworkError);
      if (done) break;
      lastActivityAt = Date.now();
      await onChunk(value);
    }
    return headers;
  } catch (error) {
    // Closes the stream if `onChunk` threw.
    abortController.abort();
    throw error;
  } finally {
    clearInterval(idleCheckTimer);
  }
}

export async function readText(path: string, options: ApiRequest, onText: (text: string) => unknown): Promise<void> {
  const decoder = new TextDecoder();
  await readChunks(path, options, (chunk) => onText(decoder.decode(chunk, { stream: true })));
}

/** Sends a request and parses the JSON response. Rejects only with an ApiError. */
export async function fetchJson<ResponseBody = void>(path: string, options: ApiRequest = {}): Promise<ResponseBody> {
  let json = "";
  try {
    await readText(path, options, (text) => (json += text));
    return JSON.parse(json || "null");
  } catch (error) {
    throw toApiError(error);
  }
}
