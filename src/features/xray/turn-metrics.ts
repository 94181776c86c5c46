import { formatTokens } from "@/protocol/format";
import {
  MAIN_REQUEST_GROUP,
  AUXILIARY_REQUEST_GROUPS,
  type PrefixChange,
  type PromptSizes,
  type Turn,
  type TurnStatus,
} from "@/protocol/xray";

export const STATUS_LABELS: Record<TurnStatus, string> = {
  held: "waiting for you",
  running: "running",
  done: "done",
  failed: "failed",
  refused: "refused",
  rejected: "rejected",
  cut: "stopped",
};

export const CACHE_MISS_MESSAGES: Record<PrefixChange, string> = {
  model: "The change of model broke the prompt cache.",
  tools: "A change in the tools broke the prompt cache.",
  system: "A change in the system prompt broke the prompt cache.",
  history: "A change in earlier messages broke the prompt cache.",
  idle: "The prompt cache ran out during a pause of over five minutes.",
};

const estimatePromptTokens = ({ sizes }: Turn) => sizes.system + sizes.tools + sizes.messages;
export const getContextTokenCount = (turn: Turn) => turn.tokens.promptTokens || estimatePromptTokens(turn);
export const getContextUsageRatio = (turn: Turn) =>
  turn.windowTokens ? getContextTokenCount(turn) / turn.windowTokens : 0;

/** Returns the estimated token count of `part`, scaled so that all parts sum to the reported prompt token count. */
export const estimatePartTokens = (turn: Turn, part: keyof PromptSizes) =>
  Math.round((turn.sizes[part] * getContextTokenCount(turn)) / (estimatePromptTokens(turn) || 1));

export const formatCacheHitRate = ({ tokens: { cachedTokens, promptTokens } }: Turn) =>
  cachedTokens && promptTokens ? `${Math.floor((100 * cachedTokens) / promptTokens)}%` : undefined;

export function describeContext(turn: Turn): string {
  const sizeLabel =
    formatTokens(getContextTokenCount(turn)) + (turn.windowTokens ? ` / ${formatTokens(turn.windowTokens)}` : "");
  const statusLabel =
    turn.status !== "done"
      ? STATUS_LABELS[turn.status]
      : turn.cacheMiss
        ? "cache miss"
        : formatCacheHitRate(turn) && `${formatCacheHitRate(turn)} cached`;
  return [sizeLabel, statusLabel].filter(Boolean).join(" · ");
}

/** Maps the id of each request group in `turns` to its display name, with the main group first. */
export function getRequestGroupNames(turns: Turn[]): Map<string, string> {
  const ids = [...new Set(turns.map(({ lane }) => lane).reverse())];
  const subagentIds = ids.filter((id) => id !== MAIN_REQUEST_GROUP && !AUXILIARY_REQUEST_GROUPS.includes(id));
  const orderedIds = [MAIN_REQUEST_GROUP, ...subagentIds, ...AUXILIARY_REQUEST_GROUPS].filter((id) => ids.includes(id));
  return new Map(
    orderedIds.map((id) => [id, subagentIds.includes(id) ? `subagent ${subagentIds.indexOf(id) + 1}` : id]),
  );
}
