import { getNumberAtPath, getAtPath, getArrayAtPath, getStringAtPath } from "@/protocol/json";
import type { UsageEvent } from "@/protocol/stream-events";
import type { Block, ParsedPrompt } from "@/protocol/xray";
import { getHostMessage } from "./host-message";

export interface ParsedResponse {
  blocks: Block[];
  usage?: UsageEvent;
  upstreamId?: string;
  servedModelId?: string;
  error?: string;
}

/** The constants and parsers that differ between the vendor APIs. */
export interface ApiFormat {
  /** The endpoint path, relative to `/v1`. */
  path: string;
  /** The request members that limit the output token count. */
  limitKeys: string[];
  /** The HTTP status that this API's usual client does not retry. */
  nonRetryableStatus: number;
  /** Matches the response lines that upstream sends and that this API's clients cannot parse. */
  droppedLinePattern?: RegExp;
  buildErrorBody(status: number, code: string, message: string): object;
  readPrompt(body: unknown): ParsedPrompt;
  /** Parses `events`: the events of a stream, or the single body of a non-streaming response. */
  readResponse(events: unknown[]): ParsedResponse;
}

export const buildOpenAiErrorBody: ApiFormat["buildErrorBody"] = (status, code, message) => ({
  error: {
    message,
    type: status >= 500 ? "server_error" : "invalid_request_error",
    param: null,
    code: code.toLowerCase(),
  },
});

/** Returns the message of `event.error`, with the host's message appended if OpenRouter relayed one. */
export function findErrorMessage(event: unknown): string | undefined {
  const error = getAtPath(event, "error");
  const message = getStringAtPath(error, "message") || getStringAtPath(error);
  const hostMessage = getHostMessage(error);
  if (!hostMessage || message.includes(hostMessage)) return message || undefined;
  const hostName = getStringAtPath(error, "metadata", "provider_name");
  return [message, hostName && `(${hostName})`].filter(Boolean).join(" ") + `: ${hostMessage}`;
}

/**
 * Parses `content` into blocks. A string and an array of one text part give the same result, because clients alternate
 * between the two.
 */
export function parseContentBlocks(content: unknown, parseSpecialPart?: (part: unknown) => Block | undefined): Block[] {
  if (typeof content === "string") return content ? [{ kind: "text", text: content }] : [];
  return getArrayAtPath(content).map(
    (part) =>
      parseSpecialPart?.(part) ??
      (typeof getAtPath(part, "text") === "string"
        ? { kind: "text", text: getStringAtPath(part, "text") }
        : { kind: "media", text: getStringAtPath(part, "type") }),
  );
}

export const extractText = (content: unknown) =>
  parseContentBlocks(content)
    .map(({ kind, text }) => (kind === "media" ? `[${text}]` : text))
    .join("\n\n");

export const parseTools = (tools: unknown[]): ParsedPrompt["tools"] =>
  tools.map((tool) => ({
    name: getStringAtPath(tool, "name") || getStringAtPath(tool, "function", "name") || getStringAtPath(tool, "type"),
    definition: JSON.stringify({ ...Object(tool), cache_control: undefined }),
  }));

/**
 * Separates the system prompt in the OpenAI formats: `instructions` followed by the leading "system" and "developer"
 * messages.
 */
export function splitSystemPrompt(
  parsedMessages: ParsedPrompt["messages"],
  instructions = "",
): Pick<ParsedPrompt, "system" | "messages"> {
  const firstNonSystemIndex = parsedMessages.findIndex(({ role }) => role !== "system" && role !== "developer");
  const systemMessageCount = firstNonSystemIndex < 0 ? parsedMessages.length : firstNonSystemIndex;
  const texts = parsedMessages.slice(0, systemMessageCount).flatMap(({ blocks }) => blocks.map(({ text }) => text));
  return {
    system: [instructions, ...texts].filter(Boolean).join("\n\n"),
    messages: parsedMessages.slice(systemMessageCount),
  };
}

/** Concatenates streamed fragments into blocks, ordered by each block's first fragment. */
export class BlockAccumulator {
  private readonly blocksByKey = new Map<unknown, Block>();

  add(key: unknown, fragment: Block): void {
    const block = this.blocksByKey.get(key);
    if (block) block.text += fragment.text;
    else this.blocksByKey.set(key, fragment);
  }

  list(): Block[] {
    return [...this.blocksByKey.values()].filter(({ kind, text }) => text || kind === "call");
  }
}

/**
 * Returns `usage.cost` in USD. Returns undefined if `is_byok` is true, because `cost` is then only a fee and cost
 * reconciliation supplies the total.
 */
export const findReportedCost = (usage: unknown) =>
  getAtPath(usage, "is_byok") === true ? undefined : getNumberAtPath(usage, "cost");
