import type { HighlightResponse, HighlightRequest, TokenLine } from "./tokens";

// Limits the size of a worker response, so that rendering it is a short main-thread task.
const LINES_PER_REQUEST = 64;
const MAX_HIGHLIGHTED_LINES = 5000;

let worker: Worker | undefined;
let nextBlockId = 0;
const pendingResolvers = new Map<number, (lines: HighlightResponse["lines"]) => void>();

function startWorker(): Worker {
  const newWorker = new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
  newWorker.addEventListener("message", ({ data }: MessageEvent<HighlightResponse>) =>
    pendingResolvers.get(data.blockId)?.(data.lines),
  );
  // The worker script failed to load. Pending blocks are not highlighted, and the next block starts a new worker.
  newWorker.addEventListener("error", () => {
    worker = undefined;
    for (const resolve of pendingResolvers.values()) resolve(null);
  });
  return newWorker;
}

function requestTokens(request: HighlightRequest): Promise<HighlightResponse["lines"]> {
  (worker ??= startWorker()).postMessage(request);
  return new Promise<HighlightResponse["lines"]>((resolve) => pendingResolvers.set(request.blockId, resolve)).finally(
    () => pendingResolvers.delete(request.blockId),
  );
}

/** Tokenizes one code block incrementally. Each line is sent to the worker once. */
export class BlockHighlighter {
  tokens: TokenLine[] = [];
  private readonly blockId = nextBlockId++;
  private lines: string[] = [];
  private state: "idle" | "working" | "plain" = "idle";

  constructor(readonly language: string) {}

  /** Returns whether `lines` and the previously received lines are equal at every index that both have. */
  isCompatibleWith(lines: string[]): boolean {
    return this.lines.every((line, index) => index >= lines.length || line === lines[index]);
  }

  async highlightNewLines(lines: string[], onTokens: () => void): Promise<void> {
    if (lines.length > this.lines.length) this.lines = lines.slice(0, MAX_HIGHLIGHTED_LINES);
    while (this.state === "idle" && this.tokens.length < this.lines.length) {
      this.state = "working";
      const { blockId, language, tokens } = this;
      const newTokenLines = await requestTokens({
        blockId,
        language,
        lines: this.lines.slice(tokens.length, tokens.length + LINES_PER_REQUEST),
      });
      this.state = newTokenLines ? "idle" : "plain";
      if (!newTokenLines) return;
      this.tokens = [...tokens, ...newTokenLines];
      onTokens();
    }
  }
}
