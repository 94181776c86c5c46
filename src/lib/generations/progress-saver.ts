import { isRunning } from "@/protocol/generation";
import type { GenerationStore } from "../conversations/generation-store";
import type { Database } from "../db/database";
import type { RetryingWriteQueue } from "../db/retrying-write-queue";
import type { ActiveGeneration } from "./active-generation";
import type { GenerationEvent } from "./generation-events";
import type { GenerationRegistry } from "./generation-registry";

// A crash may lose at most 500 ms of output. Saving every 250 ms leaves a 250 ms margin for event loop delay.
const SAVE_INTERVAL_MS = 250;
// Defers the database write of a new status by 5 ms, so that the write does not delay the first token.
const STATUS_SAVE_DELAY_MS = 5;

/**
 * Returns the write queue key for all writes of a generation, so that its final state replaces a pending progress
 * write.
 */
export const getWriteKey = (generationId: string) => `generation ${generationId}`;

/** Only `GenerationWriter` may store a final status, because it also merges the chunks. */
const canSaveProgress = ({ status, isClosed }: ActiveGeneration) => isRunning(status) && !isClosed;

/** Stores the status of running generations, and appends their new output as chunks every `SAVE_INTERVAL_MS`. */
export class ProgressSaver {
  constructor(
    private readonly deps: {
      db: Database;
      generations: GenerationStore;
      generationRegistry: GenerationRegistry;
      writeQueue: RetryingWriteQueue;
    },
  ) {}

  handleStatusChange({ generationId, status }: GenerationEvent): void {
    const activeGeneration = this.deps.generationRegistry.find(generationId);
    if (!activeGeneration || !isRunning(status)) return;
    if (status === "starting") this.startPeriodicSave(activeGeneration);
    setTimeout(() => this.enqueueSave(activeGeneration), STATUS_SAVE_DELAY_MS);
  }

  private startPeriodicSave(activeGeneration: ActiveGeneration): void {
    let savedEventCount = 0;
    const timer = setInterval(() => {
      if (!canSaveProgress(activeGeneration)) clearInterval(timer);
      else if (activeGeneration.events.length > savedEventCount) this.enqueueSave(activeGeneration);
      savedEventCount = activeGeneration.events.length;
    }, SAVE_INTERVAL_MS).unref();
  }

  private enqueueSave(activeGeneration: ActiveGeneration): void {
    if (canSaveProgress(activeGeneration))
      this.deps.writeQueue.write(getWriteKey(activeGeneration.id), () => this.save(activeGeneration));
  }

  /** Writes the status and the unsaved output. If the write throws, the next call includes that output again. */
  private save(activeGeneration: ActiveGeneration): void {
    // A retried write may run after the generation has ended.
    if (!canSaveProgress(activeGeneration)) return;
    const { db, generations } = this.deps;
    const chunk = activeGeneration.getUnsavedOutput();
    db.transaction(() => {
      const rowExists = generations.update(activeGeneration.id, activeGeneration.getProgress());
      if (rowExists && (chunk.text || chunk.reasoning)) generations.appendChunk(activeGeneration.id, chunk);
    });
    activeGeneration.markSaved(chunk);
  }
}
