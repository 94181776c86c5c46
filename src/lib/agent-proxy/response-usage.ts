import type { ApiFormat, ParsedResponse } from "../api-formats/api-format";
import { parseResponseEvents } from "../api-formats/api-formats";

// Matches the events that contain usage or an error. Other events are parsed only in the recording worker.
const USAGE_OR_ERROR_PATTERN = /"(usage|error)"\s*:\s*[{"]|"type"\s*:\s*"error"/;

type ResponseUsage = Omit<ParsedResponse, "blocks"> & {
  /** The generated text, from which the output tokens are estimated. Empty if `usage` has their count. */
  uncountedOutput: string;
};

/** Reads the usage, the ids and the error of `responseText`. Parses every event only if it has no output token count. */
export function readResponseUsage(format: ApiFormat, responseText: string): ResponseUsage {
  const partialResponse = format.readResponse(parseResponseEvents(responseText, USAGE_OR_ERROR_PATTERN));
  if (partialResponse.usage?.completionTokens !== undefined) return { ...partialResponse, uncountedOutput: "" };
  const { blocks, ...metadata } = format.readResponse(parseResponseEvents(responseText));
  return { ...metadata, uncountedOutput: blocks.map(({ text }) => text).join("") };
}
