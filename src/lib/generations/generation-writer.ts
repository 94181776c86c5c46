import type { ErrorDetails } from "@/protocol/errors";
import { getShortModelName } from "@/protocol/models";
import type { ModelPreferenceStore } from "../catalog/model-preference-store";
import type { ConversationStore } from "../conversations/conversation-store";
import type { GenerationProgress, GenerationStore } from "../conversations/generation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { MessageRow } from "../conversations/tables";
import { AppError } from "../core/errors";
import { sanitizeText } from "../db/sanitize-text";
import type { SearchIndex } from "../search/search-index";
import type { Ledger } from "../usage/ledger";
import type { ActiveGeneration } from "./active-generation";
import type { NewGeneration } from "./new-generation";

/** Commits the first and the final state of a generation, each with the changes to its conversation. */
export class GenerationWriter {
  constructor(
    private readonly deps: {
      generations: GenerationStore;
      conversations: ConversationStore;
      messageTree: MessageTree;
      searchIndex: SearchIndex;
      ledger: Ledger;
      modelPreferences: ModelPreferenceStore;
    },
  ) {}

  /** Stores the prompt and the queued answer of `newGeneration`, and makes that answer the active leaf. */
  saveQueued(newGeneration: NewGeneration, notes?: string[]): void {
    const { conversations, messageTree, generations, modelPreferences } = this.deps;
    const { conversationId, answerId, initialText = "", comparedAnswerIds = null } = newGeneration;
    const { model } = newGeneration.selection;
    conversations.commitWithoutEvent(conversationId, () => {
      const { prompt, conversationChanges } = newGeneration.storePrompt();
      if (prompt.id === answerId) throw new AppError("INVALID_REQUEST", "answerId must differ from messageId.");
      messageTree.add({ id: answerId, conversationId, parent: prompt, role: "assistant", text: initialText });
      generations.create(answerId, conversationId, model, notes, newGeneration.mergedIds);
      modelPreferences.recordUse(model.id);
      return {
        ...conversationChanges,
        leafId: answerId,
        modelId: model.id,
        modelName: getShortModelName(model),
        updatedAt: Date.now(),
        comparedAnswerIds,
        archived: false,
        unread: false,
      };
    });
  }

  /**
   * Stores a failed generation for a compared answer that could not start, so that its pane displays `error`. Must be
   * called inside a commit of the conversation.
   */
  insertRejected(
    answerId: string,
    parent: MessageRow,
    model: { id: string; name: string; provider?: string },
    error: ErrorDetails,
  ): void {
    const { messageTree, generations } = this.deps;
    const { conversationId } = parent;
    messageTree.add({ id: answerId, conversationId, parent, role: "assistant", text: "", selectedAt: 0 });
    generations.create(answerId, conversationId, model);
    generations.update(answerId, { status: "failed", error });
    this.ensureLedgerEntry(answerId);
  }

  saveFinalState(activeGeneration: ActiveGeneration, searchTerms: string): void {
    const progress = { ...activeGeneration.getProgress(), reasoning: sanitizeText(activeGeneration.reasoning) };
    this.finalize(activeGeneration, activeGeneration.text, progress, searchTerms);
  }

  /** Marks a generation that an earlier process left running as failed with `error`, and keeps its saved output. */
  saveOrphan(orphanedGeneration: Pick<ActiveGeneration, "id" | "conversationId">, error: ErrorDetails): void {
    const { messageTree, generations } = this.deps;
    const { reasoning } = generations.get(orphanedGeneration.id);
    this.finalize(orphanedGeneration, messageTree.get(orphanedGeneration.id).text, {
      status: "failed",
      error,
      reasoning,
    });
  }

  /** Replaces the chunks of the generation with its complete `text`, unless its message was deleted. */
  private finalize(
    { id, conversationId }: Pick<ActiveGeneration, "id" | "conversationId">,
    text: string,
    progress: GenerationProgress,
    searchTerms?: string,
  ): void {
    const { generations, conversations, messageTree, searchIndex } = this.deps;
    conversations.commitWithoutEvent(conversationId, () => {
      generations.deleteChunks(id);
      const message = messageTree.find(id);
      if (!message) return {};
      messageTree.setText(id, text);
      messageTree.recountDescendantTokens(id);
      generations.update(id, progress);
      this.ensureLedgerEntry(id);
      searchIndex.indexMessage({ ...message, text }, searchTerms);
      return progress.status === "cancelled" ? {} : { unread: true };
    });
  }

  /**
   * Adds a $0 ledger entry for a generation that ended before its first upstream request, so that its cost is not
   * reported as unknown.
   */
  private ensureLedgerEntry(generationId: string): void {
    const { ledger, generations } = this.deps;
    if (ledger.findLatestEntries([generationId]).size > 0) return;
    const { conversationId, openrouterModelId: modelId, modelName, provider } = generations.get(generationId);
    ledger.recordUnsentRequest({ generationId, conversationId, modelId, modelName, provider });
  }
}
