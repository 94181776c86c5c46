import type { ApiFormat } from "../api-formats/api-format";
import { estimatePromptTokens } from "../api-formats/api-formats";
import type { RequestBody } from "../api-formats/request-body";
import { AppError } from "../core/errors";

/** The largest share of a context window that is reserved for the output of an agent's request. */
export const MAX_OUTPUT_WINDOW_SHARE = 1 / 4;

/**
 * Throws CONTEXT_TOO_LARGE unless the prompt in `body` and an output of `maxTokens` fit in `windowTokens`, because
 * Ollama silently truncates a longer prompt.
 */
export function assertFitsWindow(body: RequestBody, format: ApiFormat, maxTokens: number, windowTokens: number): void {
  const promptTokens = estimatePromptTokens(format.readPrompt(body.parse()));
  if (promptTokens + Math.min(maxTokens, windowTokens * MAX_OUTPUT_WINDOW_SHARE) <= windowTokens) return;
  throw new AppError(
    "CONTEXT_TOO_LARGE",
    `This request is about ${promptTokens.toLocaleString("en")} tokens before its answer, and Ollama would cut it to its window of ${windowTokens.toLocaleString("en")} without a word. Start Ollama with a larger OLLAMA_CONTEXT_LENGTH (64000 suits agents), or send less.`,
  );
}
