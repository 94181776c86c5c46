import { getNumberAtPath, getAtPath, getArrayAtPath, getStringAtPath } from "@/protocol/json";
import type { Block, ParsedMessage } from "@/protocol/xray";
import {
  parseContentBlocks,
  findErrorMessage,
  BlockAccumulator,
  buildOpenAiErrorBody,
  findReportedCost,
  splitSystemPrompt,
  parseTools,
  extractText,
  type ParsedResponse,
  type ApiFormat,
} from "./api-format";

function readItem(item: unknown): ParsedMessage {
  const type = getStringAtPath(item, "type");
  const id = getStringAtPath(item, "call_id");
  const createSingleBlockMessage = (role: string, block: Block) => ({ role, blocks: [block] });
  if (type.endsWith("_output"))
    return createSingleBlockMessage("tool", { kind: "result", id, text: extractText(getAtPath(item, "output")) });
  if (type.endsWith("_call"))
    return createSingleBlockMessage("assistant", {
      kind: "call",
      id,
      name: getStringAtPath(item, "name") || type,
      text: getStringAtPath(item, "arguments") || getStringAtPath(item, "input"),
    });
  if (type === "reasoning")
    return createSingleBlockMessage("assistant", {
      kind: "reasoning",
      text: extractText(getAtPath(item, "summary")) || extractText(getAtPath(item, "content")),
    });
  return { role: getStringAtPath(item, "role") || type, blocks: parseContentBlocks(getAtPath(item, "content")) };
}

function readResponse(events: unknown[]): ParsedResponse {
  const accumulator = new BlockAccumulator();
  const completedItems: unknown[] = [];
  let response: unknown;
  let error: string | undefined;
  for (const event of events) {
    const type = getStringAtPath(event, "type");
    response = type ? (getAtPath(event, "response") ?? response) : event;
    error ??=
      findErrorMessage(event) ??
      findErrorMessage(response) ??
      (type === "error" ? getStringAtPath(event, "message") : undefined);
    if (type === "response.output_item.done") completedItems.push(getAtPath(event, "item"));
    if (type.endsWith("text.delta"))
      accumulator.add(getAtPath(event, "output_index"), {
        kind: type.includes("reasoning") ? "reasoning" : "text",
        text: getStringAtPath(event, "delta"),
      });
  }
  const items = completedItems.length > 0 ? completedItems : getArrayAtPath(response, "output");
  const usage = getAtPath(response, "usage");
  return {
    error,
    blocks: items.length > 0 ? items.flatMap((item) => readItem(item).blocks) : accumulator.list(),
    upstreamId: getStringAtPath(response, "id") || undefined,
    servedModelId: getStringAtPath(response, "model") || undefined,
    usage: usage
      ? {
          type: "usage",
          promptTokens: getNumberAtPath(usage, "input_tokens"),
          completionTokens: getNumberAtPath(usage, "output_tokens"),
          cachedTokens: getNumberAtPath(usage, "input_tokens_details", "cached_tokens"),
          reasoningTokens: getNumberAtPath(usage, "output_tokens_details", "reasoning_tokens"),
          cost: findReportedCost(usage),
        }
      : undefined,
  };
}

/** OpenAI's Responses API. */
export const responsesFormat: ApiFormat = {
  path: "/responses",
  limitKeys: ["max_output_tokens"],
  nonRetryableStatus: 400,
  buildErrorBody: buildOpenAiErrorBody,
  readPrompt(body) {
    const items = getStringAtPath(body, "input")
      ? [{ role: "user", content: getStringAtPath(body, "input") }]
      : getArrayAtPath(body, "input");
    const isToolDeclaration = (item: unknown) => getStringAtPath(item, "type") === "additional_tools";
    return {
      ...splitSystemPrompt(
        items.filter((item) => !isToolDeclaration(item)).map(readItem),
        getStringAtPath(body, "instructions"),
      ),
      tools: parseTools(
        [body, ...items.filter(isToolDeclaration)].flatMap((container) => getArrayAtPath(container, "tools")),
      ),
    };
  },
  readResponse,
};
