import { pino, stdTimeFunctions, type Logger } from "pino";
import { getErrorCode, isAppError } from "./errors";

export type AppLogger = Pick<Logger, "info" | "warn" | "error">;

export interface LoggedError {
  type: string;
  code?: string;
  frames?: string;
  cause?: LoggedError;
}

const MAX_CAUSE_DEPTH = 5;

/**
 * Returns the type, code and stack frames of `error` and of each of its causes. Messages are omitted, because those of
 * JSON and query errors quote their input, which may be a prompt.
 */
export function serializeError(error: unknown, depth = 0): LoggedError {
  if (!(error instanceof Error)) return { type: typeof error };
  const { name, stack = "", message, cause } = error;
  const frames = stack
    .slice(stack.indexOf(message) + message.length)
    .split("\n")
    .filter((line) => line.startsWith("    at "));
  return {
    type: name,
    code: isAppError(error) ? error.details.code : getErrorCode(error),
    frames: frames.join("\n").trim(),
    cause: cause !== undefined && depth < MAX_CAUSE_DEPTH ? serializeError(cause, depth + 1) : undefined,
  };
}

/** Converts a `LoggedError` from another process to an `Error`, for use as the `cause` of a local error. */
export const deserializeError = ({ type, code, frames = "", cause }: LoggedError): Error =>
  Object.assign(new Error("", { cause: cause && deserializeError(cause) }), {
    name: `Remote${type}`,
    code,
    stack: `    ${frames}`,
  });

export function createLogger(): AppLogger {
  // Ignores stdout errors: a closed terminal or a full disk drops log lines but must not crash the server.
  process.stdout.on("error", () => {});
  return pino(
    {
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { error: serializeError },
    },
    process.stdout,
  );
}
