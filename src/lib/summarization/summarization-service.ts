import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { MessageTree } from "../conversations/message-tree";
import type { AppLogger } from "../core/logger";
import type { GenerationEvents } from "../generations/generation-events";
import type { GenerationRegistry } from "../generations/generation-registry";
import type { AuxiliaryModelClient } from "./auxiliary-model-client";
import type { SummaryGenerator } from "./summary-generator";
import type { TitleGenerator } from "./title-generator";

/** Starts title and summary generation in the background after a completed answer. No request waits for either. */
export class SummarizationService {
  constructor(
    private readonly deps: {
      messageTree: MessageTree;
      generationRegistry: GenerationRegistry;
      auxiliaryModelClient: AuxiliaryModelClient;
      titleGenerator: TitleGenerator;
      summaryGenerator: SummaryGenerator;
      log: AppLogger;
    },
  ) {}

  async handleGenerationEnd({ generationId, status, modelId }: GenerationEvents["ended"]): Promise<void> {
    const { messageTree, generationRegistry, auxiliaryModelClient, titleGenerator, summaryGenerator, log } = this.deps;
    if (status !== "completed" || !modelId || generationRegistry.isDraining) return;
    // Yields to the event loop, so that clients receive the answer's final events before title and summary generation
    // start.
    await yieldToEventLoop();
    const answer = messageTree.find(generationId);
    if (!answer || auxiliaryModelClient.isStopped) return;
    for (const [name, generator] of Object.entries({ title: titleGenerator, summary: summaryGenerator }))
      generator.generate(answer, modelId).catch((error: unknown) => log.warn({ error }, `${name} generation failed`));
  }
}
