import { getAtPath, getArrayAtPath, getStringAtPath } from "@/protocol/json";
import type { ApiFormatName } from "@/protocol/xray";
import { findTurnStart, readHistory, type HistoryItem } from "../api-formats/history";
import { computeDigest } from "../api-formats/api-formats";

/** A value in a request to which a saved edit can apply. */
export interface EditTarget {
  path: string[];
  label: string;
  section: "newest" | "earlier" | "system";
  /** The decoded string. Undefined for an element, whose replacement is JSON source, or "" to delete it. */
  text?: string;
  /** The decoded string, or the element's normalized JSON. */
  normalizedValue: string;
  originalHash: string;
  /**
   * Hash of the value and its position. It matches across requests only for the same value at the same position of the
   * same history.
   */
  positionHash: string;
}

/** A complete message or a top-level prompt member, with the nested strings that the approval sheet can display. */
export interface ElementTarget extends EditTarget {
  texts: EditTarget[];
}

const PROMPT_MEMBERS = { system: "System", instructions: "System", tools: "Tools" };
const TEXT_KEYS = ["system", "instructions", "input", "content", "text", "output"];
// A random call id identifies a position even after the client has compacted the preceding history. A sequential id
// such as "call_0" does not.
const RANDOM_CALL_ID = /[a-z0-9]{20}|[0-9a-f]{8}-[0-9a-f]{4}-/i;

interface TextMatch {
  path: string[];
  text: string;
  /** The tool call id, if `text` is inside a tool result. */
  callId?: string;
}

function findTexts(value: unknown, path: string[], outerCallId?: string): TextMatch[] {
  if (typeof value === "string")
    return TEXT_KEYS.includes(path.at(-1) ?? "") ? [{ path, text: value, callId: outerCallId }] : [];
  if (typeof value !== "object" || value === null) return [];
  const isToolResult =
    /_(result|output)$/.test(getStringAtPath(value, "type")) || getStringAtPath(value, "role") === "tool";
  const callId = isToolResult
    ? getStringAtPath(value, "tool_use_id") ||
      getStringAtPath(value, "call_id") ||
      getStringAtPath(value, "tool_call_id")
    : outerCallId;
  // Matches the `source` object of a plain-text document.
  if (getStringAtPath(value, "type") === "text" && getStringAtPath(value, "data"))
    return [{ path: [...path, "data"], text: getStringAtPath(value, "data"), callId }];
  return Object.entries(value).flatMap(([key, child]) => findTexts(child, [...path, key], callId));
}

/** Serializes `element` without cache markers, treating an array of one text block as a plain string. */
function normalizeElement(element: unknown): string {
  return JSON.stringify(element, (key, value: unknown) => {
    if (key === "cache_control") return undefined;
    const isSingleText =
      key === "content" && getArrayAtPath(value).length === 1 && getStringAtPath(value, 0, "type") === "text";
    return isSingleText ? getStringAtPath(value, 0, "text") : value;
  });
}

function getAnchor({ role, blocks, prefixHash }: HistoryItem): string[] {
  const callId = blocks.find((block) => block.kind === "result")?.id ?? "";
  return RANDOM_CALL_ID.test(callId) ? [callId] : [prefixHash, role];
}

/**
 * Returns a target for each history message in order, followed by a target for each of the `PROMPT_MEMBERS` in `body`.
 */
export function listEditTargets(formatName: ApiFormatName, body: unknown): ElementTarget[] {
  const occurrenceCounts = new Map<string, number>();
  const toolNames = new Map<string, string>();
  const computeHashes = (anchor: string[], normalizedValue: string, kind: "text" | "element") => {
    const originalHash = computeDigest(kind === "text" ? normalizedValue : [kind, normalizedValue]);
    const key = computeDigest([anchor, originalHash]);
    const occurrenceIndex = occurrenceCounts.get(key) ?? 0;
    occurrenceCounts.set(key, occurrenceIndex + 1);
    return { normalizedValue, originalHash, positionHash: computeDigest([key, occurrenceIndex]) };
  };
  const getTextLabel = ({ path, callId }: TextMatch, { section, label }: Pick<EditTarget, "section" | "label">) => {
    const prefix = section === "earlier" ? "Earlier · " : "";
    if (callId === undefined) return path.at(-1) === "data" ? `${prefix}Attached text` : label;
    return `${prefix}Result of ${toolNames.get(callId) || "a tool"}`;
  };
  const createTarget = (
    element: Pick<EditTarget, "path" | "section" | "label">,
    value: unknown,
    anchor: string[],
  ): ElementTarget => ({
    ...element,
    ...computeHashes(anchor, normalizeElement(value), "element"),
    texts: (element.path[0] === "tools" ? [] : findTexts(value, element.path)).map((textMatch) => ({
      path: textMatch.path,
      text: textMatch.text,
      section: element.section,
      label: getTextLabel(textMatch, element),
      ...computeHashes(anchor, textMatch.text, "text"),
    })),
  });

  const history = readHistory(formatName, body);
  const turnStartIndex = findTurnStart(history);
  const messageTargets = history.map((item, index) => {
    const { path, role, blocks, prefixHash, value } = item;
    // `toolNames` is updated in history order, so that a repeated id resolves to the latest call before its result.
    for (const block of blocks) if (block.kind === "call") toolNames.set(block.id, block.name);
    const anchor = getAnchor(item);
    if (role === "system" && (prefixHash === "" || index >= turnStartIndex))
      return createTarget({ path, section: "system", label: "System" }, value, anchor);
    if (index < turnStartIndex)
      return createTarget({ path, section: "earlier", label: "Earlier message" }, value, anchor);
    const label = role === "assistant" ? "Start of the answer" : "Message";
    return createTarget({ path, section: "newest", label }, value, anchor);
  });
  const memberTargets = Object.entries(PROMPT_MEMBERS)
    .filter(([name]) => getAtPath(body, name) !== undefined)
    .map(([name, label]) => createTarget({ path: [name], section: "system", label }, getAtPath(body, name), [name]));
  return [...messageTargets, ...memberTargets];
}
