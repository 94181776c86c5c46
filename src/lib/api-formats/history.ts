import { getAtPath, getArrayAtPath } from "@/protocol/json";
import type { Block, ParsedMessage, ApiFormatName } from "@/protocol/xray";
import { computeDigest, API_FORMATS } from "./api-formats";

/** One element of a request's `messages` or `input`. System and developer messages have the role "system". */
export interface HistoryItem extends ParsedMessage {
  path: string[];
  value: unknown;
  /** Hash of the preceding history items. */
  prefixHash: string;
  /** Hash of the preceding history items and this item. */
  historyHash: string;
}

const getHistoryKey = (formatName: ApiFormatName) => (formatName === "responses" ? "input" : "messages");

/**
 * Returns the values of `block` to hash. Omits what clients change in past turns: reasoning, media, tool result content
 * and tagged notes.
 */
function listStableValues(block: Block): string[] {
  if (block.kind === "result") return [block.id];
  if (block.kind === "call") return [block.id, block.name, block.text];
  return block.kind === "text" && !/^\s*<(system-reminder|environment_context)>/.test(block.text) ? [block.text] : [];
}

/**
 * Returns the history items of `body`. Their hashes ignore cache markers, and whether content is a string or an array
 * of one text block.
 */
export function readHistory(formatName: ApiFormatName, body: unknown): HistoryItem[] {
  const key = getHistoryKey(formatName);
  const isSingleString = key === "input" && typeof getAtPath(body, key) === "string";
  let historyHash = "";
  return (isSingleString ? [getAtPath(body, key)] : getArrayAtPath(body, key)).map((value, index) => {
    const [message] = API_FORMATS[formatName].readPrompt({ [key]: isSingleString ? value : [value] }).messages;
    const { role, blocks } = message ?? { role: "system", blocks: [] };
    const prefixHash = historyHash;
    const stableValues = role === "system" ? [] : blocks.flatMap(listStableValues);
    if (stableValues.length > 0) historyHash = computeDigest([prefixHash, role, stableValues]);
    return { path: isSingleString ? [key] : [key, String(index)], value, role, blocks, prefixHash, historyHash };
  });
}

/**
 * Returns the index of the first item that the current turn adds. A trailing assistant message is a prefill, and
 * belongs to the turn.
 */
export function findTurnStart(history: HistoryItem[]): number {
  const lastInputIndex = history.findLastIndex(({ role }) => role !== "assistant" && role !== "system");
  return history.findLastIndex(({ role }, index) => role === "assistant" && index < lastInputIndex) + 1;
}
