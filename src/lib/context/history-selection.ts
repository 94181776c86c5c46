import { TOKENS_PER_MESSAGE } from "@/protocol/token-estimate";
import type { ContextPlan, RecentMessage } from "./context-plan";
import { getPlaceholderTokens } from "./file-selection";
import { DATE_TAG_TOKENS, formatDate } from "./system-prompt";
import type { ContextInput, HistoryMessage } from "./types";

// Claude rejects a request of more than 1,000 messages.
const MAX_MESSAGE_COUNT = 990;
// The token cost of the two extra messages that send a generated image back to the model.
const GENERATED_IMAGE_TURN_TOKENS = 20;

/** Adds the newest messages to `plan.recentMessages`: first the last exchange, then as much older history as fits. */
export class HistorySelector {
  private readonly placeholderTokens: Map<string, number>;
  /** False if only the history cap or the message count has excluded messages. */
  isWindowLimited = true;
  /** Text tokens of `plan.recentMessages`, which the history cap limits. */
  private textTokens = 0;
  /** The formatted date of the oldest selected prompt, or of the new prompt if none is selected yet. */
  private currentDate: string;

  constructor(
    private readonly input: ContextInput,
    private readonly plan: ContextPlan,
  ) {
    this.currentDate = formatDate(input.prompt.createdAt, input.timeZone);
    this.placeholderTokens = new Map(
      input.retainedMessages.map(({ id, role, files }) => [
        id,
        getPlaceholderTokens(files) + (role === "assistant" && files.length > 0 ? GENERATED_IMAGE_TURN_TOKENS : 0),
      ]),
    );
  }

  /**
   * Adds the last prompt and its answer, which are exempt from the history cap. Returns false if either exceeds the
   * context window.
   */
  selectLastExchange(): boolean {
    for (const message of this.input.iterateHistory()) {
      if (!this.tryAddMessages([message], this.plan.availableTokens)) return false;
      if (message.role === "user") break;
    }
    return true;
  }

  /**
   * Adds complete exchanges within the history cap and the context window. Dropping one exchange per request would
   * change the prefix every time and defeat prompt caching, so the start moves only between fixed offsets, `stepTokens`
   * apart.
   */
  selectOlderExchanges(): void {
    const { input, plan } = this;
    const { ancestorTextTokens, depth } = input.prompt;
    const windowTokens = plan.availableTokens + this.textTokens;
    // If the history exceeds `windowTokens`, a fifth is reserved for the summary and the recalled messages.
    const reservedTokens = ancestorTextTokens <= windowTokens ? 0 : windowTokens / 5;
    const budgetTokens = Math.min(input.historyCapTokens, windowTokens - reservedTokens);
    this.isWindowLimited = budgetTokens < input.historyCapTokens;
    let stepTokens = Math.min(input.historyCapTokens, input.windowTokens * 0.55) / 2;
    while (stepTokens > Math.max(1, budgetTokens * 0.7)) stepTokens /= 2;
    const minOffset = Math.ceil((ancestorTextTokens - budgetTokens) / stepTokens) * stepTokens;
    const minDepth = Math.ceil((depth - MAX_MESSAGE_COUNT) / (MAX_MESSAGE_COUNT / 2)) * (MAX_MESSAGE_COUNT / 2);

    let exchange: HistoryMessage[] = [];
    let textTokens = this.textTokens;
    for (const message of input.iterateHistory()) {
      if (message.depth >= plan.firstDepth) continue;
      textTokens += message.tokens + TOKENS_PER_MESSAGE;
      if (message.ancestorTextTokens < minOffset || message.depth < minDepth || textTokens > budgetTokens) return;
      exchange.push(message);
      if (message.role !== "user" && message.depth > 0) continue;
      if (!this.tryAddMessages(exchange, plan.availableTokens - reservedTokens)) return;
      exchange = [];
    }
  }

  /** Adds all of `messages` (newest first), or none if they need more than `availableTokens`. */
  private tryAddMessages(messages: HistoryMessage[], availableTokens: number): boolean {
    const { plan } = this;
    const addedMessages: RecentMessage[] = [];
    let { currentDate } = this;
    let [tokens, pinTokens] = [0, 0];
    for (const message of messages) {
      // A prompt whose answer was regenerated on a later day was sent with that day's date.
      const answeredAt = (addedMessages.at(-1) ?? plan.recentMessages.at(-1))?.createdAt ?? message.createdAt;
      const date = message.role === "user" ? formatDate(answeredAt, this.input.timeZone) : undefined;
      if (date !== undefined && date !== currentDate) tokens += DATE_TAG_TOKENS;
      currentDate = date ?? currentDate;
      tokens += message.tokens + TOKENS_PER_MESSAGE + (this.placeholderTokens.get(message.id) ?? 0);
      pinTokens += plan.pinTokens.get(message.id) ?? 0;
      addedMessages.push({
        id: message.id,
        depth: message.depth,
        role: message.role,
        text: message.text,
        createdAt: message.createdAt,
        date,
      });
    }
    if (tokens - pinTokens > Math.max(0, availableTokens)) return false;
    plan.sizes.recent += tokens;
    plan.sizes.pinned -= pinTokens;
    plan.recentMessages.push(...addedMessages);
    this.textTokens += messages.reduce((sum, message) => sum + message.tokens + TOKENS_PER_MESSAGE, 0);
    this.currentDate = currentDate;
    return true;
  }
}
