import { getShortModelName } from "@/protocol/models";
import { estimateTokens, splitByTokens } from "@/protocol/token-estimate";
import type { ModelSelector } from "../catalog/model-selector";
import { compileContext } from "../context/compile-context";
import type { ContextLoader } from "../context/context-loader";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { SummaryStore } from "../conversations/summary-store";
import type { MessageRow } from "../conversations/tables";
import { resolveGenerationSettings } from "../generations/generation-settings";
import type { ProjectStore } from "../projects/project-store";
import type { SettingsStore } from "../settings/settings-store";
import type { AuxiliaryModelClient } from "./auxiliary-model-client";

const SUMMARY_PROMPT =
  "Summarize this conversation for a model that will continue it without seeing it. Keep facts, names, figures, decisions, " +
  "the user's preferences and open questions. Use its own language, and at most WORDS words. Reply with the summary alone.";

// Appended to a truncated summary instead of retrying, because a retry costs the same and could be truncated again.
const TRUNCATION_NOTE = "…\n\n(This summary was cut short, and may lack the end of what it covers.)";

const MAX_SOURCE_TOKENS = 60_000;
const MAX_MESSAGES_PER_SUMMARY = 500;
// Prevents a failing summary request, which is still billed, from being retried after every answer.
const SUMMARY_RETRY_DELAY_MS = 15 * 60_000;

/** Returns the longest prefix of `lines` within `maxTokens`. The first line is always included. */
function takeLines(lines: string[], maxTokens: number): string[] {
  let tokens = 0;
  for (const [index, line] of lines.entries()) {
    tokens += estimateTokens(`${line}\n\n`);
    if (tokens > maxTokens) return lines.slice(0, Math.max(1, index));
  }
  return lines;
}

export class SummaryGenerator {
  private readonly lastAttemptTimes = new Map<string, number>();

  constructor(
    private readonly deps: {
      settings: SettingsStore;
      modelSelector: ModelSelector;
      conversations: ConversationStore;
      messageTree: MessageTree;
      contextLoader: ContextLoader;
      summaries: SummaryStore;
      projects: ProjectStore;
      auxiliaryModelClient: AuxiliaryModelClient;
    },
  ) {}

  /**
   * Summarizes the messages that the next request would omit, so that the summary is available when they leave the
   * context.
   */
  async generate(answer: MessageRow, modelId: string): Promise<void> {
    const { settings, modelSelector, conversations, messageTree, contextLoader, summaries } = this.deps;
    const { conversationId } = answer;
    const conversation = conversations.get(conversationId);
    if (!settings.current.autoSummaries) return;
    const generationSettings = resolveGenerationSettings(this.deps, conversation, { model: modelId });
    const { selection } = generationSettings;
    const { firstDepth } = compileContext(
      contextLoader.load({ ...generationSettings, parent: answer, text: "" }),
    ).report;
    const previousSummary = summaries.find(answer, firstDepth);
    const startDepth = (previousSummary?.lastDepth ?? -1) + 1;
    if (startDepth >= firstDepth) return;

    const auxiliarySelection = modelSelector.selectAuxiliaryModel(modelId);
    const summaryTokens = Math.min(
      1500,
      Math.floor(Math.min(selection.windowTokens, auxiliarySelection.windowTokens) / 14),
    );
    const previousTokens = Math.max(summaryTokens, estimateTokens(previousSummary?.text ?? ""));
    const sourceTokens = Math.max(
      summaryTokens,
      Math.min(MAX_SOURCE_TOKENS, auxiliarySelection.windowTokens * 0.55) - previousTokens,
    );
    // `messages` is ordered oldest first. Messages that do not fit in one request are deferred to the summary after the
    // next answer.
    const messages = messageTree.getPath(
      answer,
      startDepth,
      Math.min(firstDepth, startDepth + MAX_MESSAGES_PER_SUMMARY) - 1,
    );
    const lines = takeLines(
      this.deps.auxiliaryModelClient.formatTranscript(messages, { includeFileText: false }),
      sourceTokens,
    );
    const lastMessage = messages[lines.length - 1];
    if (!lastMessage || Date.now() - (this.lastAttemptTimes.get(lastMessage.id) ?? 0) < SUMMARY_RETRY_DELAY_MS) return;
    this.lastAttemptTimes.set(lastMessage.id, Date.now());

    const instructions = SUMMARY_PROMPT.replace("WORDS", String(Math.floor(summaryTokens / 2.5)));
    let text = previousSummary?.text;
    // There are several chunks only if one message exceeds `sourceTokens`.
    for (const chunk of splitByTokens(lines.join("\n\n"), sourceTokens)) {
      const source = text === undefined ? chunk : `Summary of what came before: ${text}\n\n${chunk}`;
      const response = await this.deps.auxiliaryModelClient.generateText(
        "summary",
        conversationId,
        auxiliarySelection,
        instructions,
        source,
        summaryTokens,
      );
      if (!response?.text.trim() || !messageTree.find(lastMessage.id)) return;
      text = response.isTruncated ? response.text + TRUNCATION_NOTE : response.text;
    }
    if (text === undefined) return;
    const modelName = getShortModelName(auxiliarySelection.model);
    const summary = { messageId: lastMessage.id, conversationId, depth: lastMessage.depth, modelName, text };
    conversations.commit(conversationId, () => summaries.insert(summary));
    this.lastAttemptTimes.delete(lastMessage.id);
  }
}
