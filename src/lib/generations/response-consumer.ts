import { isRunning } from "@/protocol/generation";
import type { GenerationStore } from "../conversations/generation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { AppLogger } from "../core/logger";
import type { FileStore } from "../files/file-store";
import { extractThinkTagReasoning } from "../gateway/think-tag";
import type { GatewayEvent } from "../gateway/types";
import type { MeteredModelClient } from "../model-client/metered-model-client";
import type { ActiveGeneration } from "./active-generation";
import type { GenerationJob } from "./generation-job-builder";

// The limit on text plus reasoning: about 2 million tokens, far above any `max_tokens`. Bounds the cost of every later
// read of the row.
const MAX_OUTPUT_CHARACTERS = 8_000_000;

/** Sends one model request, and applies its response stream to a generation. */
export class ResponseConsumer {
  constructor(
    private readonly deps: {
      modelClient: MeteredModelClient;
      generations: GenerationStore;
      messageTree: MessageTree;
      files: FileStore;
      log: AppLogger;
    },
  ) {}

  /** Resolves when the stream of `job` closes. Ignores the events that arrive after `activeGeneration` has ended. */
  async consume(activeGeneration: ActiveGeneration, job: GenerationJob): Promise<void> {
    const events = this.deps.modelClient.stream({
      ...job,
      request: { ...job.request, signal: activeGeneration.signal },
    });
    for await (const event of extractThinkTagReasoning(events)) {
      if (isRunning(activeGeneration.status)) await this.applyEvent(activeGeneration, job, event);
      if (activeGeneration.text.length + activeGeneration.reasoning.length > MAX_OUTPUT_CHARACTERS)
        this.truncateOutput(activeGeneration);
    }
  }

  private async applyEvent(activeGeneration: ActiveGeneration, job: GenerationJob, event: GatewayEvent): Promise<void> {
    switch (event.type) {
      case "accepted":
        activeGeneration.transitionTo({ status: "streaming" });
        return;
      case "usage":
        return;
      case "image":
        return this.attachImage(activeGeneration, event);
      case "file.parsed":
        return this.cacheParsedText(job, event);
      case "end":
        activeGeneration.transitionTo({ status: "completed", finishReason: event.finishReason });
        return;
      case "failure": {
        const { code, message, retryable, remedy, rejectedFileKind, cause } = event.failure;
        if (cause) this.deps.log.warn({ error: cause, generationId: activeGeneration.id }, "upstream request failed");
        activeGeneration.transitionTo({
          status: "failed",
          error: { code, message, retryable, remedy, rejectedFileKind },
        });
        return;
      }
      default:
        return activeGeneration.append(event);
    }
  }

  private async attachImage(
    activeGeneration: ActiveGeneration,
    { bytes }: Extract<GatewayEvent, { type: "image" }>,
  ): Promise<void> {
    const { files, generations, messageTree } = this.deps;
    const file = await files.attachImage(activeGeneration.id, bytes);
    if (!file) return generations.addNote(activeGeneration.id, "The model sent a picture that could not be read.");
    messageTree.addFileTokens(activeGeneration.id, file.tokens);
    activeGeneration.append({ type: "image", file });
  }

  /** Upstream identifies a parsed file only by `name`, so `text` is not cached if two files have that name. */
  private cacheParsedText(job: GenerationJob, { name, text }: Extract<GatewayEvent, { type: "file.parsed" }>): void {
    const matchingFiles = job.request.messages
      .flatMap(({ files = [] }) => files)
      .filter((file) => file.needsParsing && file.name === name);
    const [fileId, ...otherFileIds] = new Set(matchingFiles.map((file) => file.id));
    if (fileId && otherFileIds.length === 0 && text.trim()) this.deps.files.saveParsedText(fileId, text);
  }

  private truncateOutput(activeGeneration: ActiveGeneration): void {
    if (!activeGeneration.abort({ status: "completed", finishReason: "length" })) return;
    const formattedLimit = MAX_OUTPUT_CHARACTERS.toLocaleString("en");
    this.deps.generations.addNote(
      activeGeneration.id,
      `The host sent more than the ${formattedLimit} characters that one answer can hold.`,
    );
  }
}
