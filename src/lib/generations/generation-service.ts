import type { ConversationStore } from "../conversations/conversation-store";
import { ANSWER_NOT_FOUND_MESSAGE, type GenerationStore } from "../conversations/generation-store";
import type { MessageTree } from "../conversations/message-tree";
import { AppError } from "../core/errors";
import type { GenerationJob, GenerationJobBuilder } from "./generation-job-builder";
import type { GenerationRegistry } from "./generation-registry";
import type { GenerationRunner } from "./generation-runner";
import type { GenerationWriter } from "./generation-writer";
import type { NewGeneration } from "./new-generation";

const MAX_EARLY_CANCELLATIONS = 1000;

/**
 * Starts and cancels generations. `start` is synchronous, so two duplicates of a request cannot both pass its checks.
 */
export class GenerationService {
  /** Ids of answers whose cancel request arrived before their send request. */
  private readonly earlyCancelledIds = new Set<string>();

  constructor(
    private readonly deps: {
      conversations: ConversationStore;
      messageTree: MessageTree;
      generations: GenerationStore;
      generationRegistry: GenerationRegistry;
      jobBuilder: GenerationJobBuilder;
      generationWriter: GenerationWriter;
      generationRunner: GenerationRunner;
    },
  ) {}

  /**
   * Stores and starts `newGeneration`. If an ancestor is still running, it is queued, and its context and budget are
   * evaluated when that ancestor ends.
   */
  start(newGeneration: NewGeneration): string {
    const { generationRegistry, jobBuilder, generationWriter, generationRunner } = this.deps;
    const { conversationId, answerId, initialText = "", citations = [] } = newGeneration;
    this.assertCanStart(answerId);
    const runningAncestors = generationRegistry.findRunningAncestors(newGeneration.parent);
    const preparedJob = runningAncestors.length === 0 ? jobBuilder.build(newGeneration) : undefined;
    // Rejects an oversized prompt before it is queued, while the user can still edit it.
    if (!preparedJob) jobBuilder.assertPromptFits(newGeneration);

    generationWriter.saveQueued(newGeneration, preparedJob?.notes);
    const createJob = () => preparedJob?.job ?? this.buildQueuedJob(newGeneration);
    generationRunner.start({
      generationId: answerId,
      conversationId,
      initialText,
      citations,
      runningAncestors,
      createJob,
    });
    return answerId;
  }

  async stop(id: string): Promise<void> {
    if (!this.deps.generations.find(id)) {
      this.earlyCancelledIds.add(id);
      const [oldestId] = this.earlyCancelledIds;
      if (oldestId && this.earlyCancelledIds.size > MAX_EARLY_CANCELLATIONS) this.earlyCancelledIds.delete(oldestId);
      throw new AppError("NOT_FOUND", ANSWER_NOT_FOUND_MESSAGE);
    }
    await this.deps.generationRegistry.cancel((activeGeneration) => activeGeneration.id === id);
  }

  assertCanStart(answerId: string): void {
    const { generationRegistry, conversations, messageTree } = this.deps;
    if (generationRegistry.isDraining)
      throw new AppError("SHUTTING_DOWN", "The server is restarting. Retry in a moment.", { retryable: true });
    if (this.earlyCancelledIds.has(answerId) || conversations.hasTombstone(answerId))
      throw new AppError("GONE", "This answer was stopped or deleted.");
    if (messageTree.find(answerId))
      throw new AppError("CONFLICT", "This answerId was already used for another message.");
  }

  /** Reads the parent message again, because its token counts changed when the running ancestors ended. */
  private buildQueuedJob(newGeneration: NewGeneration): GenerationJob {
    const { jobBuilder, messageTree, generations } = this.deps;
    const { job, notes } = jobBuilder.build({
      ...newGeneration,
      parent: newGeneration.parent && messageTree.get(newGeneration.parent.id),
    });
    generations.update(newGeneration.answerId, { notes });
    return job;
  }
}
