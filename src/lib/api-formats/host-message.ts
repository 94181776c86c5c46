import { getAtPath, parseJson, getStringAtPath } from "@/protocol/json";

/** OpenRouter's whole `error.message` when a host fails. The cause is then in `error.metadata.raw`. */
export const GENERIC_HOST_MESSAGE = "Provider returned error";

/**
 * Returns the message in a host's JSON error `body`. Some hosts wrap the body in an array, or in another error's
 * message.
 */
export function findJsonMessage(body: string): string | undefined {
  const parsedBody = parseJson(body);
  const root: unknown = Array.isArray(parsedBody) ? parsedBody[0] : parsedBody;
  const message = [getAtPath(root, "error"), root]
    .flatMap((node) => ["message", "msg", "detail", "error"].map((key) => getStringAtPath(node, key)))
    .find(Boolean);
  return message && (findJsonMessage(message) ?? message);
}

/** Returns the host's message from `error.metadata.raw`, which is JSON or plain text. Returns "" if it is absent. */
export function getHostMessage(error: unknown): string {
  const rawError = getStringAtPath(error, "metadata", "raw");
  return findJsonMessage(rawError) ?? rawError;
}
