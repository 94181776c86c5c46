import { readFileSync } from "node:fs";
import { getAtPath } from "@/protocol/json";
import { MIN_REASONING_TOKENS } from "@/protocol/models";
import { MAX_SEARCHES } from "@/protocol/prices";
import type { GenerationRequest, Routing, ModelMessage, ModelMessageFile } from "../gateway/types";
import { createLoopLimit, createSearchLimits, SEARCH_PLUGIN_LIMITS } from "./search-limits";
import type { WireChatRequest, WirePart } from "./types";

export const EPHEMERAL_CACHE_CONTROL = { type: "ephemeral" } as const;

/** Builds a content part with the file inlined as a data URL, because OpenRouter cannot authenticate to download it. */
function buildFilePart({ kind, name, mediaType, path }: ModelMessageFile): WirePart {
  const url = `data:${mediaType};base64,${readFileSync(path, "base64")}`;
  return kind === "image"
    ? { type: "image_url", image_url: { url } }
    : { type: "file", file: { filename: name, file_data: url } };
}

function buildMessageContent({ text, files = [] }: ModelMessage, isCacheBreakpoint: boolean): string | WirePart[] {
  if (files.length === 0 && !isCacheBreakpoint) return text;
  const textParts: WirePart[] = text
    ? [{ type: "text", text, cache_control: isCacheBreakpoint ? EPHEMERAL_CACHE_CONTROL : undefined }]
    : [];
  return [...textParts, ...files.map(buildFilePart)];
}

/**
 * Builds `provider.max_price` as decimal strings in USD per million tokens. A lower price in `clientMaxPrice` takes
 * precedence.
 */
export function buildMaxPrice({ priceCeiling }: Routing, clientMaxPrice?: unknown) {
  if (!priceCeiling) return undefined;
  const formatPrice = (kind: "prompt" | "completion") => {
    const ceilingPrice = priceCeiling[kind] * 1e6;
    const clientPrice = Number(getAtPath(clientMaxPrice, kind) ?? Infinity);
    return (clientPrice < ceilingPrice ? clientPrice : ceilingPrice).toFixed(9).replace(/\.?0+$/, "");
  };
  const otherPrices: object = Object(clientMaxPrice);
  return { ...otherPrices, prompt: formatPrice("prompt"), completion: formatPrice("completion") };
}

function buildReasoning(effort: string | undefined, maxTokens: number): WireChatRequest["reasoning"] {
  if (!effort || (effort !== "none" && maxTokens <= MIN_REASONING_TOKENS)) return undefined;
  return effort === "on" ? { enabled: true } : { effort };
}

export function buildChatRequest({
  modelId,
  messages,
  maxTokens,
  effort,
  temperature,
  webSearch,
  generatesImages,
  caching,
  routing,
}: GenerationRequest): WireChatRequest {
  const pdfs = messages.flatMap(({ files = [] }) => files).filter(({ kind }) => kind === "pdf");
  // The engine is always explicit: for a model without file input, the default is paid OCR on every request.
  const parserPlugin = {
    id: "file-parser",
    pdf: { engine: pdfs.some((pdf) => pdf.needsParsing) ? "cloudflare-ai" : "native" },
  };
  const { priceCeiling, searchLoopLimitUsd } = routing;
  const searchParameters = priceCeiling ? createSearchLimits(MAX_SEARCHES) : { max_uses: MAX_SEARCHES, max_results: 5 };
  return {
    model: modelId,
    stream: true,
    max_tokens: maxTokens,
    temperature,
    reasoning: buildReasoning(effort, maxTokens),
    modalities: generatesImages ? ["image", "text"] : undefined,
    tools: webSearch === "tool" ? [{ type: "openrouter:web_search", parameters: searchParameters }] : undefined,
    stop_server_tools_when: searchLoopLimitUsd === undefined ? undefined : [createLoopLimit(searchLoopLimitUsd)],
    session_id: caching?.sessionId,
    cache_control: caching && EPHEMERAL_CACHE_CONTROL,
    provider: {
      data_collection: routing.dataCollection,
      max_price: buildMaxPrice(routing),
      order: routing.order,
      allow_fallbacks: routing.allowFallbacks,
      sort: routing.sort,
    },
    // Disables "context-compression", which is on by default for small context windows and silently drops the middle of
    // the prompt.
    plugins: [
      { id: "context-compression", enabled: false },
      ...(pdfs.length > 0 ? [parserPlugin] : []),
      ...(webSearch === "once" ? [{ id: "web", ...(priceCeiling && SEARCH_PLUGIN_LIMITS) }] : []),
    ],
    // The second-to-last message is a cache breakpoint too, because the last may contain recalled excerpts that the
    // next request omits.
    messages: messages.map((message, index) => ({
      role: message.role,
      content: buildMessageContent(message, caching?.explicit === true && index === messages.length - 2),
    })),
  };
}
