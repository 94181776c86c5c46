import { randomUUID } from "node:crypto";
import { estimateTokens } from "@/protocol/token-estimate";
import type { ModelSelection } from "../catalog/model-selector";
import type { MessageRow } from "../conversations/tables";
import { sanitizeText } from "../db/sanitize-text";
import type { FileStore } from "../files/file-store";
import { extractThinkTagReasoning } from "../gateway/think-tag";
import type { BudgetService } from "../usage/budget-service";
import type { MeteredModelClient } from "../model-client/metered-model-client";

// Extra output tokens for a model whose reasoning cannot be disabled.
const REASONING_ALLOWANCE_TOKENS = 1500;
// Only a host that ignores `max_tokens` can exceed this limit.
const MAX_RESPONSE_CHARACTERS = 200_000;

/** Calls a model to generate a title or summary. Each call is checked against the budget and recorded in the ledger. */
export class AuxiliaryModelClient {
  private readonly abortController = new AbortController();

  constructor(
    private readonly deps: { files: FileStore; budgetService: BudgetService; modelClient: MeteredModelClient },
  ) {}

  get isStopped(): boolean {
    return this.abortController.signal.aborted;
  }

  stop(): void {
    this.abortController.abort();
  }

  /** Returns one line for each message, with the names of its files, and their text if `includeFileText` is true. */
  formatTranscript(messages: MessageRow[], { includeFileText }: { includeFileText: boolean }): string[] {
    const { files } = this.deps;
    const filesByMessageId = files.getAttachmentsByMessage(messages.map(({ id }) => id));
    return messages.map(({ id, role, text }) => {
      const fileLines = (filesByMessageId.get(id) ?? []).map(
        (file) => `[attached: ${file.name}] ${includeFileText ? (files.load(file).text ?? "") : ""}`,
      );
      return `${role === "user" ? "User" : "Assistant"}: ${[text, ...fileLines].join("\n")}`;
    });
  }

  /**
   * Returns the generated text, or undefined if the stream failed or exceeded `MAX_RESPONSE_CHARACTERS`. `isTruncated`
   * is true if the output reached the token limit.
   */
  async generateText(
    purpose: "title" | "summary",
    conversationId: string,
    selection: ModelSelection,
    instructions: string,
    text: string,
    outputTokens: number,
  ) {
    const { model, routing, parameters, windowTokens } = selection;
    const estimatedPromptTokens = estimateTokens(instructions + text);
    const requestedTokens =
      outputTokens + (model.capabilities.reasoning && parameters.effort !== "none" ? REASONING_ALLOWANCE_TOKENS : 0);
    const maxTokens = this.deps.budgetService.computeAffordableMaxTokens(model, estimatedPromptTokens, {
      maxTokens: Math.min(requestedTokens, selection.answerTokens, Math.floor(windowTokens / 3)),
    });
    const modelMessages = [
      { role: "system" as const, text: instructions },
      { role: "user" as const, text },
    ];
    const request = {
      modelId: model.id,
      messages: modelMessages,
      maxTokens,
      routing,
      ...parameters,
      signal: this.abortController.signal,
    };

    let responseText = "";
    for await (const event of extractThinkTagReasoning(
      this.deps.modelClient.stream({
        purpose,
        generationId: randomUUID(),
        conversationId,
        model,
        estimatedPromptTokens,
        request,
      }),
    )) {
      if (event.type === "content.delta") responseText += event.text;
      if (responseText.length > MAX_RESPONSE_CHARACTERS) return undefined;
      if (event.type === "end")
        return { text: sanitizeText(responseText), isTruncated: event.finishReason === "length" };
    }
    return undefined;
  }
}
