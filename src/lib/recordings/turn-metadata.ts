import { deriveTitleFromPrompt } from "@/protocol/conversation";
import type { Block, PrefixChange, ParsedPrompt, RecordedTurn } from "@/protocol/xray";
import { computeDigest, estimatePromptSizes } from "../api-formats/api-formats";

export interface TurnMetadata extends RecordedTurn {
  toolsHash: string;
  /** Hash of all messages except the last, which a client may serialize differently in later turns. */
  historyHash: string;
}

const CACHE_LIFETIME_MS = 5 * 60_000;

const computeHistoryHash = (prompt: ParsedPrompt, messageCount: number) =>
  computeDigest(prompt.messages.slice(0, Math.max(0, messageCount - 1)));

export function computePromptMetadata(
  prompt: ParsedPrompt,
  { modelId, startedAt }: Pick<TurnMetadata, "modelId" | "startedAt">,
  previousTurn: TurnMetadata | undefined,
) {
  const [systemHash, toolsHash] = [computeDigest(prompt.system), computeDigest(prompt.tools)];
  const prefixChangeFlags: [PrefixChange, boolean][] = previousTurn
    ? [
        ["model", previousTurn.modelId !== modelId],
        ["tools", previousTurn.toolsHash !== toolsHash],
        ["system", previousTurn.systemHash !== systemHash],
        ["history", previousTurn.historyHash !== computeHistoryHash(prompt, previousTurn.messageCount)],
        ["idle", startedAt - previousTurn.startedAt - (previousTurn.durationMs ?? 0) > CACHE_LIFETIME_MS],
      ]
    : [];
  return {
    systemHash,
    toolsHash,
    historyHash: computeHistoryHash(prompt, prompt.messages.length),
    sizes: estimatePromptSizes(prompt),
    toolCount: prompt.tools.length,
    messageCount: prompt.messages.length,
    change: prefixChangeFlags.find(([, hasChanged]) => hasChanged)?.[0] ?? null,
    previousGenerationId: previousTurn?.generationId ?? null,
  };
}

export function buildTurnLabel(responseBlocks: Block[]): string {
  const toolNames = responseBlocks.flatMap((block) => (block.kind === "call" ? block.name : []));
  const toolLabels = [...new Set(toolNames)].map((name) => {
    const callCount = toolNames.filter((toolName) => toolName === name).length;
    return callCount > 1 ? `${name} ×${callCount}` : name;
  });
  const responseText = responseBlocks.find(({ kind, text }) => kind === "text" && text.trim())?.text;
  return (
    toolLabels.join(", ").slice(0, 100) ||
    (responseText ? deriveTitleFromPrompt(responseText.slice(0, 300).replace(/[*#`]+/g, "")) : "")
  );
}

/**
 * Returns a title from the first user text, skipping the client-injected blocks that start with a tag or "# AGENTS".
 */
export function extractThreadTitle({ messages }: ParsedPrompt): string {
  const textBlocks = messages
    .flatMap(({ role, blocks }) => (role === "user" ? blocks : []))
    .filter(({ kind }) => kind === "text");
  const promptBlock = textBlocks.find(({ text }) => !/^\s*(<|# AGENTS)/.test(text));
  return promptBlock ? deriveTitleFromPrompt(promptBlock.text) : "";
}
