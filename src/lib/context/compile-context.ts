import { MIN_ANSWER_TOKENS, TOKENS_PER_MESSAGE } from "@/protocol/token-estimate";
import { ContextPlan, measureText } from "./context-plan";
import { describeOmittedMessages, listFileStatuses } from "./context-report";
import { listPinnedDepths, selectRecalledMessages, selectSummary } from "./earlier-history-selection";
import { isIncluded } from "./file-allocator";
import { FileSelector } from "./file-selection";
import { HistorySelector } from "./history-selection";
import { OMITTED_MESSAGES_TEXT, renderModelMessages, wrapInTag } from "./render-model-messages";
import { buildSystemPrompt, DATE_TAG_TOKENS, formatDate } from "./system-prompt";
import type { CompiledContext, ContextInput } from "./types";

/** Adds the sizes of the required parts (instructions, memory and prompt) to `plan`, and returns the system text. */
function addRequiredParts(input: ContextInput, plan: ContextPlan): string {
  const { prompt, timeZone } = input;
  const startDate = formatDate(input.startedAt, timeZone);
  const instructions = [buildSystemPrompt(startDate, timeZone), ...input.instructions]
    .filter((text) => text.trim())
    .join("\n\n");
  const memory = input.memory.length > 0 ? wrapInTag("notes_from_the_user", input.memory.join("\n\n")) : "";
  // Reserves tokens for a date tag on the first included prompt, and for `OMITTED_MESSAGES_TEXT` before it.
  const hasHistory = prompt.depth > 0;
  const needsDateTag = hasHistory || formatDate(prompt.createdAt, timeZone) !== startDate;
  plan.sizes.instructions =
    measureText(instructions) +
    (needsDateTag ? DATE_TAG_TOKENS : 0) +
    (hasHistory ? measureText(OMITTED_MESSAGES_TEXT) : 0);
  plan.sizes.memory = measureText(memory);
  plan.sizes.prompt = prompt.tokens + TOKENS_PER_MESSAGE;
  return memory ? `${instructions}\n\n${memory}` : instructions;
}

/**
 * Selects and renders the context for a request. In order of priority: the system text, the prompt with its files,
 * project files, pinned messages, the last exchange, branch files, older exchanges, the summary and recalled messages.
 */
export function compileContext(input: ContextInput): CompiledContext {
  const plan = new ContextPlan(input);
  const fileSelector = new FileSelector(input, plan);
  const historySelector = new HistorySelector(input, plan);
  const systemText = addRequiredParts(input, plan);
  fileSelector.selectPromptFiles();
  const fitsWindow = plan.totalTokens + Math.min(MIN_ANSWER_TOKENS, input.answerTokens) <= plan.usableTokens;

  fileSelector.selectProjectFiles();
  fileSelector.selectPinnedMessages();
  const hasLastExchange = historySelector.selectLastExchange();
  fileSelector.selectBranchFiles(plan.firstDepth);
  if (hasLastExchange) historySelector.selectOlderExchanges();

  const { isWindowLimited } = historySelector;
  const pinnedDepths = listPinnedDepths(input, plan);
  const { summary, omittedCount, omittedHistoryText } = selectSummary(input, plan, pinnedDepths);
  const { recalledMessages, recalledText } = selectRecalledMessages(input, plan, pinnedDepths);
  return {
    fitsWindow,
    turns: renderModelMessages(input, plan, { systemText, omittedHistoryText, recalledText }),
    promptTokens: plan.totalTokens,
    maxTokens: Math.min(input.answerTokens, plan.usableTokens - plan.totalTokens - plan.headroomTokens),
    oversizedFileName: plan.promptFiles.find((file) => !isIncluded(file) && file.exclusion?.cause === "bytes")?.file
      .name,
    report: {
      sizes: plan.sizes,
      firstDepth: plan.firstDepth,
      pinnedDepths,
      summary,
      recalled: recalledMessages,
      omittedMessageCount: omittedCount,
      isWindowLimited,
      messageNotes: describeOmittedMessages(input, plan, { omittedCount, hasLastExchange, isWindowLimited }),
      files: listFileStatuses(input, plan, fileSelector),
    },
  };
}
