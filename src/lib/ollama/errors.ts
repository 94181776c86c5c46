import { AppError, isAppError } from "../core/errors";
import type { GatewayFailure } from "../gateway/types";

export const UNREACHABLE_MESSAGE =
  "Ollama is out of reach. Start it, or check OLLAMA_URL; nothing was sent to the cloud.";

const MODEL_ERROR_CODES = [
  "MODEL_UNAVAILABLE",
  "CONTEXT_TOO_LARGE",
  "INVALID_REQUEST",
  "PROVIDER_UNAVAILABLE",
] as const;

export function createOllamaError(status: number | undefined, upstreamMessage = ""): AppError {
  if (status === 404)
    return new AppError("MODEL_UNAVAILABLE", `Ollama says: ${upstreamMessage}. Pull it there, or pick another model.`, {
      remedy: "pick-model",
    });
  if (/context (length|size)/.test(upstreamMessage))
    return new AppError(
      "CONTEXT_TOO_LARGE",
      "This is too long for the local model's window. Retry to send less, or pick another model.",
      { remedy: "pick-model" },
    );
  // Detects image errors from `upstreamMessage`, because Ollama responds with status 500 to an undecodable image.
  if (
    /image: unknown format|(process|decode|invalid|load) image|missing data required for image/i.test(upstreamMessage)
  )
    return new AppError(
      "INVALID_REQUEST",
      `Ollama refused an attached image. Remove or replace it, or pick another model. It said: ${upstreamMessage.slice(0, 240)}`,
      { remedy: "pick-model", rejectedFileKind: "image" },
    );
  return new AppError(
    status === 400 ? "INVALID_REQUEST" : "PROVIDER_UNAVAILABLE",
    `Ollama says: ${upstreamMessage.slice(0, 240) || `status ${status}`}.`,
  );
}

/** Converts `error` to a non-retryable failure. `isAccepted` is true if Ollama had responded with status 200. */
export function toGatewayFailure(error: unknown, isAccepted: boolean): GatewayFailure {
  const commonFields = { retryable: false, mayBeBilled: isAccepted };
  if (!isAppError(error)) {
    const message = isAccepted ? "The connection to Ollama broke before the answer ended. Retry." : UNREACHABLE_MESSAGE;
    return { ...commonFields, code: "NETWORK_ERROR", message, cause: error };
  }
  const { details, cause } = error;
  const code = MODEL_ERROR_CODES.find((candidate) => candidate === details.code) ?? "NETWORK_ERROR";
  return { ...commonFields, ...details, code, cause };
}
