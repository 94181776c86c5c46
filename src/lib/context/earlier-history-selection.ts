import type { ContextReport } from "@/protocol/context-preview";
import { measureText, type ContextPlan } from "./context-plan";
import { OMITTED_MESSAGES_TEXT, quoteMessage, wrapInTag } from "./render-model-messages";
import type { ContextInput } from "./types";

const MAX_RECALLED_CHARACTERS = 1500;
const MAX_RECALLED_MESSAGES = 3;

/** Returns the depths of the included pinned messages before `plan.firstDepth`, in ascending order. */
export const listPinnedDepths = (input: ContextInput, plan: ContextPlan) =>
  input.retainedMessages
    .filter(({ id, depth }) => depth < plan.firstDepth && plan.pinTokens.has(id))
    .map(({ depth }) => depth)
    .toReversed();

/**
 * Adds the summary of the messages before `plan.firstDepth` if it fits. `omittedCount` is the number of those messages
 * that are neither summarized nor pinned, and `omittedHistoryText` replaces them all in the request.
 */
export function selectSummary(input: ContextInput, plan: ContextPlan, pinnedDepths: number[]) {
  const { firstDepth } = plan;
  const storedSummary = firstDepth > 0 ? input.findSummary(firstDepth) : null;
  const summaryText = storedSummary ? wrapInTag("summary_of_earlier_messages", storedSummary.text) : "";
  const isSummaryIncluded = plan.tryAdd("summary", measureText(summaryText));
  const summary = isSummaryIncluded ? storedSummary : null;
  const firstUnsummarizedDepth = Math.min(firstDepth, summary ? summary.lastDepth + 1 : 0);
  const omittedCount =
    firstDepth - firstUnsummarizedDepth - pinnedDepths.filter((depth) => depth >= firstUnsummarizedDepth).length;
  const omittedHistoryText = [summary && summaryText, omittedCount > 0 && OMITTED_MESSAGES_TEXT]
    .filter(Boolean)
    .join("\n\n");
  return { summary, omittedCount, omittedHistoryText };
}

/** Adds excerpts of up to `MAX_RECALLED_MESSAGES` messages before `plan.firstDepth` that are relevant to the prompt. */
export function selectRecalledMessages(input: ContextInput, plan: ContextPlan, pinnedDepths: number[]) {
  const recalledMessages: ContextReport["recalled"] = [];
  const blocks: string[] = [];
  for (const { depth, role, text } of plan.firstDepth > 0 ? input.findRelevantMessages(plan.firstDepth) : []) {
    if (pinnedDepths.includes(depth)) continue;
    const excerpt = text.slice(0, MAX_RECALLED_CHARACTERS).toWellFormed();
    const block = quoteMessage("earlier_message", role, excerpt);
    const isIncluded = plan.tryAdd("recalled", measureText(block));
    if (!isIncluded) continue;
    recalledMessages.push({ depth, text: excerpt });
    blocks.push(block);
    if (recalledMessages.length === MAX_RECALLED_MESSAGES) break;
  }
  return { recalledMessages, recalledText: blocks.join("\n") };
}
