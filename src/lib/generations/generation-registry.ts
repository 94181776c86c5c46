import { setTimeout as sleep } from "node:timers/promises";
import type { MessageTree } from "../conversations/message-tree";
import type { MessageRow } from "../conversations/tables";
import { ActiveGeneration, type GenerationOutcome } from "./active-generation";

const CANCEL_TIMEOUT_MS = 1000;

const waitUntilClosed = (activeGenerations: ActiveGeneration[], timeoutMs: number) =>
  Promise.race([ActiveGeneration.waitUntilAllClosed(activeGenerations), sleep(timeoutMs, undefined, { ref: false })]);

/** Holds each generation of this process from its start until its final state is committed. */
export class GenerationRegistry {
  /** True once shutdown has begun. No generation, title or summary starts afterwards. */
  isDraining = false;

  private readonly activeGenerations = new Map<string, ActiveGeneration>();

  constructor(private readonly messageTree: MessageTree) {}

  get isIdle(): boolean {
    return this.activeGenerations.size === 0;
  }

  add(activeGeneration: ActiveGeneration): void {
    this.activeGenerations.set(activeGeneration.id, activeGeneration);
  }

  remove(id: string): void {
    this.activeGenerations.delete(id);
  }

  find(id: string): ActiveGeneration | undefined {
    return this.activeGenerations.get(id);
  }

  /** Returns the active generations whose answer is `message` or one of its ancestors. */
  findRunningAncestors(message: MessageRow | null): ActiveGeneration[] {
    return [...this.activeGenerations.values()].filter((activeGeneration) => {
      if (activeGeneration.conversationId !== message?.conversationId) return false;
      const answer = this.messageTree.find(activeGeneration.id);
      return answer !== undefined && this.messageTree.isOnPath(answer, message);
    });
  }

  /**
   * Ends the generations that match `predicate` with `outcome`. Resolves when their final states are committed, or
   * after `CANCEL_TIMEOUT_MS` (1 s).
   */
  cancel(
    predicate: (activeGeneration: ActiveGeneration) => boolean,
    outcome: GenerationOutcome = { status: "cancelled" },
  ): Promise<void> {
    const activeGenerations = [...this.activeGenerations.values()].filter(predicate);
    for (const activeGeneration of activeGenerations) activeGeneration.abort(outcome);
    return waitUntilClosed(activeGenerations, CANCEL_TIMEOUT_MS);
  }

  /** Resolves when the generations that are currently active have closed, or after `timeoutMs`. */
  waitUntilIdle(timeoutMs: number): Promise<void> {
    return waitUntilClosed([...this.activeGenerations.values()], timeoutMs);
  }
}
