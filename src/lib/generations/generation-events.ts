import type { GenerationStatus } from "@/protocol/generation";

export interface GenerationEvent {
  generationId: string;
  conversationId: string;
  status: GenerationStatus;
}

/** The lifecycle of a generation, in order. A generation that a crash interrupted emits only `ended`, at startup. */
export interface GenerationEvents {
  /**
   * The prompt and the answer are committed. No upstream request has been sent, so subscribers must defer their work.
   */
  started: GenerationEvent;
  /** The in-memory status changed. The database does not have the new status yet. */
  statusChanged: GenerationEvent;
  /** The final state is committed. `modelId` is undefined if the generation was never dequeued by this process. */
  ended: GenerationEvent & { modelId?: string };
}
