import { canTransition, isRunning, type Citation, type GenerationStatus } from "@/protocol/generation";
import type { ChatStreamEvent } from "@/protocol/stream-events";
import type { GenerationProgress, OutputChunk } from "../conversations/generation-store";

export type LiveEvent = Exclude<ChatStreamEvent, { type: `generation.${string}` | "usage" }>;
export type GenerationOutcome = Required<Pick<GenerationProgress, "status">> &
  Pick<GenerationProgress, "finishReason" | "error">;

/** Removes a trailing high surrogate from `text`, because its low surrogate has not arrived yet. */
const trimPartialCharacter = (text: string) => (/[\uD800-\uDBFF]/.test(text.slice(-1)) ? text.slice(0, -1) : text);

/** The in-memory state of a running generation: its status, output, events and change listeners. */
export class ActiveGeneration {
  readonly events: LiveEvent[] = [];
  private readonly abortController = new AbortController();
  /** True once the final state is in the database, where subscribers then read it. */
  isClosed = false;
  outcome: GenerationOutcome = { status: "queued" };
  reasoning = "";
  private readonly unsavedOutput: OutputChunk = { text: "", reasoning: "" };
  private readonly closeResolvers = Promise.withResolvers<undefined>();
  private readonly citations = new Map<string, Citation>();
  private startedAt = performance.now();
  private firstTokenMs: number | null = null;
  private firstContentMs: number | null = null;
  private durationMs: number | null = null;
  private readonly changeListeners = new Set<() => void>();

  constructor(
    readonly id: string,
    readonly conversationId: string,
    public text: string,
    private readonly onStatusChange: () => void,
  ) {
    if (text) this.events.push({ type: "content.delta", text });
  }

  get status(): GenerationStatus {
    return this.outcome.status;
  }

  get signal(): AbortSignal {
    return this.abortController.signal;
  }

  /**
   * Changes the status to `outcome.status`. Returns false if the transition is invalid, as when a cancellation races
   * with the last token.
   */
  transitionTo(outcome: GenerationOutcome): boolean {
    if (!canTransition(this.status, outcome.status)) return false;
    this.outcome = outcome;
    if (outcome.status === "starting") this.startedAt = performance.now();
    if (!isRunning(outcome.status)) this.durationMs = this.getElapsedMs();
    this.onStatusChange();
    return true;
  }

  /** Transitions to the final `outcome` and closes the upstream request. Returns false if the transition is invalid. */
  abort(outcome: GenerationOutcome): boolean {
    if (!this.transitionTo(outcome)) return false;
    this.abortController.abort();
    return true;
  }

  append(event: LiveEvent): void {
    if (event.type === "content.delta") {
      this.text += event.text;
      this.unsavedOutput.text += event.text;
      this.firstTokenMs ??= this.getElapsedMs();
      if (this.firstContentMs === null && /\S/.test(event.text)) {
        this.firstContentMs = this.getElapsedMs();
        if (this.reasoning) this.events.push({ type: "reasoning.end", durationMs: this.firstContentMs });
      }
    } else if (event.type === "reasoning.delta") {
      this.reasoning += event.text;
      this.unsavedOutput.reasoning += event.text;
      this.firstTokenMs ??= this.getElapsedMs();
    } else if (event.type === "citation") {
      if (this.citations.has(event.url)) return;
      this.citations.set(event.url, { url: event.url, title: event.title });
    }
    this.events.push(event);
    this.notifyListeners();
  }

  getProgress(): GenerationProgress {
    const reasoningEndMs = this.firstContentMs ?? this.durationMs ?? this.getElapsedMs();
    return {
      ...this.outcome,
      citations: [...this.citations.values()],
      firstTokenMs: this.firstTokenMs,
      // Measured from the start of the request, because many models stream nothing while reasoning and send only a
      // summary afterwards.
      reasoningMs: this.reasoning ? reasoningEndMs : null,
      durationMs: this.durationMs,
    };
  }

  getUnsavedOutput(): OutputChunk {
    return {
      text: trimPartialCharacter(this.unsavedOutput.text),
      reasoning: trimPartialCharacter(this.unsavedOutput.reasoning),
    };
  }

  markSaved({ text, reasoning }: OutputChunk): void {
    this.unsavedOutput.text = this.unsavedOutput.text.slice(text.length);
    this.unsavedOutput.reasoning = this.unsavedOutput.reasoning.slice(reasoning.length);
  }

  close(): void {
    this.isClosed = true;
    this.closeResolvers.resolve(undefined);
    this.notifyListeners();
  }

  static async waitUntilAllClosed(activeGenerations: ActiveGeneration[]): Promise<void> {
    await Promise.all(activeGenerations.map(({ closeResolvers }) => closeResolvers.promise));
  }

  /** Resolves when any of `activeGenerations` appends an event or closes, or when `signal` aborts. */
  static waitForChange(activeGenerations: ActiveGeneration[], signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const handleChange = () => {
        for (const activeGeneration of activeGenerations) activeGeneration.changeListeners.delete(handleChange);
        signal?.removeEventListener("abort", handleChange);
        resolve();
      };
      for (const activeGeneration of activeGenerations) activeGeneration.changeListeners.add(handleChange);
      signal?.addEventListener("abort", handleChange);
    });
  }

  private notifyListeners(): void {
    for (const listener of this.changeListeners) listener();
  }

  private getElapsedMs(): number {
    return Math.round(performance.now() - this.startedAt);
  }
}
