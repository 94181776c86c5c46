import type { ErrorDetails } from "@/protocol/errors";

const HTTP_STATUS_BY_CODE: Partial<Record<ErrorDetails["code"], number>> = {
  INVALID_REQUEST: 400,
  UNAUTHENTICATED: 401,
  SESSION_ENDED: 401,
  WRONG_PASSWORD: 401,
  CODE_REQUIRED: 401,
  BUDGET_EXCEEDED: 402,
  UNSUPPORTED_FILE: 415,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  GONE: 410,
  TOO_LARGE: 413,
  MODEL_REQUIRED: 400,
  MODEL_UNAVAILABLE: 400,
  CONTEXT_TOO_LARGE: 400,
  TOO_MANY_ATTEMPTS: 429,
  RATE_LIMIT: 429,
  UNKNOWN: 500,
  KEY_MISSING: 503,
  SHUTTING_DOWN: 503,
  STORAGE_ERROR: 507,
};

/** Options of `AppError`. `cause` is logged and never sent to a client. */
interface AppErrorOptions extends ErrorOptions, Partial<Omit<ErrorDetails, "code" | "message">> {
  retryAfterSeconds?: number;
}

/**
 * An expected error with a code and a user-facing message. Any other error is a bug, and its message is never shown.
 */
export class AppError extends Error {
  override readonly name = "AppError";
  readonly details: ErrorDetails;
  readonly status: number;
  readonly retryAfterSeconds?: number;

  constructor(
    code: ErrorDetails["code"],
    message: string,
    { retryAfterSeconds, cause, ...additionalDetails }: AppErrorOptions = {},
  ) {
    super(message, cause === undefined ? undefined : { cause });
    this.details = { code, message, retryable: false, ...additionalDetails };
    this.status = HTTP_STATUS_BY_CODE[code] ?? 502;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/**
 * Compares `error.name` instead of using `instanceof`, because Next.js bundles a separate copy of `AppError` for route
 * handlers.
 */
export function isAppError(error: unknown): error is AppError {
  return error instanceof Error && error.name === "AppError";
}

export function getErrorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Converts any `error` to an `AppError` that is safe to show: STORAGE_ERROR for a disk failure, otherwise UNKNOWN. */
export function toAppError(error: unknown): AppError {
  if (isAppError(error)) return error;
  if (/^(SQLITE_FULL|SQLITE_IOERR|ENOSPC|EDQUOT)/.test(getErrorCode(error) ?? "")) {
    return new AppError("STORAGE_ERROR", "The server could not write to its disk. Free some space there, then retry.", {
      retryable: true,
      cause: error,
    });
  }
  return new AppError("UNKNOWN", "The server hit a fault. Retry; if it happens again, look at its log.", {
    retryable: true,
    cause: error,
  });
}

/** Returns true if `error` must be logged: it is not an `AppError`, or it has a `cause` and a status of 500 or more. */
export const isServerError = (error: unknown) =>
  !isAppError(error) || (error.status >= 500 && error.cause !== undefined);
