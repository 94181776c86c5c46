import type { ErrorDetails } from "@/protocol/errors";
import type { GenerationStore } from "../conversations/generation-store";
import type { EventBus } from "../core/event-bus";
import type { GenerationEvents } from "./generation-events";
import type { GenerationRegistry } from "./generation-registry";
import type { GenerationWriter } from "./generation-writer";

const INTERRUPTED_ERROR: ErrorDetails = {
  code: "NETWORK_ERROR",
  message: "The server stopped while this answer was being written. Retry.",
  retryable: true,
};

const NOT_STARTED_ERROR: ErrorDetails = {
  ...INTERRUPTED_ERROR,
  message: "The server stopped before this answer started. Retry.",
};

/** Ends the generations that a shutdown or a crash interrupts, with a retryable error and their output so far. */
export class GenerationRecovery {
  constructor(
    private readonly deps: {
      generations: GenerationStore;
      generationRegistry: GenerationRegistry;
      generationWriter: GenerationWriter;
      generationEvents: EventBus<GenerationEvents>;
    },
  ) {}

  /** Fails the generations that an earlier process left running. Must be called before any generation starts. */
  failOrphans(): void {
    const { generations, generationWriter, generationEvents } = this.deps;
    for (const orphanedGeneration of generations.listUnfinished()) {
      generationWriter.saveOrphan(
        orphanedGeneration,
        orphanedGeneration.status === "queued" ? NOT_STARTED_ERROR : INTERRUPTED_ERROR,
      );
      generationEvents.emit("ended", {
        generationId: orphanedGeneration.id,
        conversationId: orphanedGeneration.conversationId,
        status: "failed",
      });
    }
  }

  /** Fails the queued generations immediately, and the running ones that have not ended after `gracePeriodMs`. */
  async drain(gracePeriodMs: number): Promise<void> {
    const { generationRegistry } = this.deps;
    generationRegistry.isDraining = true;
    void generationRegistry.cancel(({ status }) => status === "queued", { status: "failed", error: NOT_STARTED_ERROR });
    await generationRegistry.waitUntilIdle(gracePeriodMs);
    await generationRegistry.cancel(() => true, { status: "failed", error: INTERRUPTED_ERROR });
  }
}
