import { once } from "node:events";
import { isRunning, type Citation } from "@/protocol/generation";
import { toAppError, isAppError } from "../core/errors";
import type { EventBus } from "../core/event-bus";
import type { AppLogger } from "../core/logger";
import type { RetryingWriteQueue } from "../db/retrying-write-queue";
import { tokenizeInSlices } from "../search/tokenize-in-slices";
import { ActiveGeneration } from "./active-generation";
import type { GenerationEvent, GenerationEvents } from "./generation-events";
import type { GenerationJob } from "./generation-job-builder";
import type { GenerationRegistry } from "./generation-registry";
import type { GenerationWriter } from "./generation-writer";
import { getWriteKey } from "./progress-saver";
import type { ResponseConsumer } from "./response-consumer";

interface GenerationStartOptions {
  generationId: string;
  conversationId: string;
  /** The text that the answer starts with. Empty unless it continues another answer. */
  initialText: string;
  citations: Citation[];
  /** The generation stays queued until every generation in `runningAncestors` has ended. */
  runningAncestors: ActiveGeneration[];
  /** Called when the generation is dequeued. If it throws an `AppError`, the generation fails with that error. */
  createJob: () => GenerationJob;
}

const toEvent = ({ id, conversationId, status }: ActiveGeneration): GenerationEvent => ({
  generationId: id,
  conversationId,
  status,
});

/**
 * Runs generations from the queue to their final state, independently of client connections, and emits their events.
 */
export class GenerationRunner {
  constructor(
    private readonly deps: {
      generationRegistry: GenerationRegistry;
      responseConsumer: ResponseConsumer;
      generationWriter: GenerationWriter;
      writeQueue: RetryingWriteQueue;
      generationEvents: EventBus<GenerationEvents>;
      log: AppLogger;
    },
  ) {}

  /** Starts a generation in the background. Its database rows must already be committed. */
  start(options: GenerationStartOptions): void {
    const { generationRegistry, generationEvents } = this.deps;
    const { generationId, conversationId, initialText, citations } = options;
    const activeGeneration: ActiveGeneration = new ActiveGeneration(generationId, conversationId, initialText, () =>
      generationEvents.emit("statusChanged", toEvent(activeGeneration)),
    );
    for (const citation of citations) activeGeneration.append({ type: "citation", ...citation });
    generationRegistry.add(activeGeneration);
    generationEvents.emit("started", toEvent(activeGeneration));
    void this.run(activeGeneration, options);
  }

  private async run(
    activeGeneration: ActiveGeneration,
    { generationId, runningAncestors, createJob }: GenerationStartOptions,
  ): Promise<void> {
    const { responseConsumer, log } = this.deps;
    if (runningAncestors.length > 0)
      await Promise.race([
        ActiveGeneration.waitUntilAllClosed(runningAncestors),
        once(activeGeneration.signal, "abort"),
      ]);
    let modelId: string | undefined;
    try {
      if (isRunning(activeGeneration.status)) {
        const job = createJob();
        modelId = job.model.id;
        activeGeneration.transitionTo({ status: "starting" });
        await responseConsumer.consume(activeGeneration, job);
      }
    } catch (error) {
      if (!isAppError(error)) log.error({ error, generationId }, "generation failed with an unexpected error");
      activeGeneration.transitionTo({ status: "failed", error: toAppError(error).details });
    }
    this.commitFinalState(activeGeneration, await tokenizeInSlices(activeGeneration.text), modelId);
    const { status, error } = activeGeneration.outcome;
    log.info({ generationId, model: modelId, status, code: error?.code }, "generation ended");
  }

  /** While the write fails and is retried, the generation stays in the registry, and clients read it from memory. */
  private commitFinalState(activeGeneration: ActiveGeneration, searchTerms: string, modelId: string | undefined): void {
    const { writeQueue, generationWriter, generationRegistry, generationEvents } = this.deps;
    writeQueue.write(getWriteKey(activeGeneration.id), () => {
      generationWriter.saveFinalState(activeGeneration, searchTerms);
      generationRegistry.remove(activeGeneration.id);
      activeGeneration.close();
      generationEvents.emit("ended", { ...toEvent(activeGeneration), modelId });
    });
  }
}
