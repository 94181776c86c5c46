import { createParser } from "eventsource-parser";
import { trafficLog, type Exchange } from "../simulator/traffic-log";

trafficLog.isEnabled = true;

const REQUEST_SCHEMA_NAMES = {
  "/chat/completions": "ChatRequest",
  "/messages": "MessagesRequest",
  "/responses": "ResponsesRequest",
};

let allowedViolations: RegExp[] = [];

/**
 * Ignores violations that match `pattern` in the current test, for tests that send the proxy an invalid body on
 * purpose.
 */
export function allowContractViolations(pattern: RegExp): void {
  allowedViolations.push(pattern);
}

function parseEvents(body: string) {
  const events = [];
  createParser({
    onEvent: ({ data }) => {
      if (data !== "[DONE]") events.push(JSON.parse(data));
    },
  }).feed(body);
  return events;
}

/** Assembles a message from stream events, because the SDK has a schema only for a complete Messages response. */
function assembleMessage([{ message }, ...events]) {
  for (const { type, index, content_block, delta, usage } of events) {
    if (type === "content_block_start") message.content[index] = content_block;
    if (type === "message_delta") Object.assign(message, delta, { usage: { ...message.usage, ...usage } });
  }
  return message;
}

/** Returns the arguments of `validateResponses` for the response `body` of `path`. */
function getResponseValidationArguments(path: string, body: string) {
  const isStream = !body.startsWith("{");
  const payloads = isStream ? parseEvents(body) : [JSON.parse(body)];
  switch (path) {
    case "/models":
      return ["ModelsListResponse", payloads];
    case "/key":
      return ["GetCurrentKeyResponse", payloads, "operations/getcurrentkey"];
    case "/generation":
      return ["GenerationResponse", payloads];
    case "/chat/completions":
      return [isStream ? "ChatStreamChunk" : "ChatResult", payloads];
    case "/responses":
      return [isStream ? "StreamEvents" : "OpenResponsesResult", payloads];
    case "/messages":
      return ["BodyMessage", isStream ? [assembleMessage(payloads)] : payloads, "batchresult"];
    default:
      throw new Error(`No SDK schema is assigned to the simulator's route ${path}.`);
  }
}

async function validateExchange({
  path,
  requestBody,
  responseChunks,
  shouldValidateResponse,
}: Exchange): Promise<string[]> {
  const { validateResponses, validateRequest } = await import("./sdk-schemas");
  const responseBody = shouldValidateResponse ? responseChunks.join("") : "";
  return [
    ...(requestBody === undefined ? [] : await validateRequest(REQUEST_SCHEMA_NAMES[path], JSON.parse(requestBody))),
    ...(responseBody ? await validateResponses(...getResponseValidationArguments(path, responseBody)) : []),
  ];
}

/**
 * Runs after each test. Throws if a request, or a response with `shouldValidateResponse`, since the last call violates
 * OpenRouter's schemas.
 */
export async function assertNoContractViolations(): Promise<void> {
  const allowedPatterns = allowedViolations;
  allowedViolations = [];
  const violations = new Set<string>();
  for (const exchange of trafficLog.exchanges.splice(0))
    for (const violation of await validateExchange(exchange))
      if (!allowedPatterns.some((pattern) => pattern.test(violation))) violations.add(violation);
  if (violations.size === 0) return;
  throw new Error(
    [
      "Traffic with the simulator violates the schemas of @openrouter/sdk:",
      ...[...violations].slice(0, 20),
      "If the test's own client sends such a body on purpose, call allowContractViolations(pattern) in the test.",
    ].join("\n"),
  );
}
