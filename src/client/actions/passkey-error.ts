import { ApiError } from "../api/http-client";

const MESSAGES_BY_ERROR_NAME: Record<string, string> = {
  InvalidStateError: "This device already has a passkey for this app.",
  SecurityError: "Passkeys work only at the app's public address.",
};

/** Rethrows an error of the WebAuthn API as an `ApiError`. */
export function throwPasskeyError(cause: Error): never {
  const message =
    MESSAGES_BY_ERROR_NAME[cause.name] ?? "No passkey was given: the request was cancelled, or this device has none.";
  throw new ApiError({ code: "WRONG_PASSWORD", message, retryable: true }, true, { cause });
}
