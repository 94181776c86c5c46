import type { ErrorDetails } from "@/protocol/errors";
import { getShortModelName, type ModelDefinition } from "@/protocol/models";
import { AppError } from "../core/errors";
import type { CompiledContext } from "./types";

interface SizeErrorInput {
  model: ModelDefinition;
  windowTokens: number;
  /** True if the prompt text contains answers to merge, which the user cannot shorten. */
  isMerge: boolean;
  findLargerModels: (tokens: number) => ErrorDetails["models"];
}

/** Describes the largest required part of an oversized request, and the remedy for that part. */
function describeLargestPart({ report }: CompiledContext, isMerge: boolean): { subject: string; remedy: string } {
  const { instructions, memory, files, prompt } = report.sizes;
  const formatPart = (name: string, tokens: number) => `${name} about ${tokens.toLocaleString("en")} tokens`;
  const fileNames = report.files.filter(({ form }) => form !== "omitted").map(({ name }) => name);
  const largestPartTokens = Math.max(instructions, memory, files, prompt);
  if (largestPartTokens === memory)
    return { subject: formatPart("Your memory notes take", memory), remedy: "Remove some in Settings" };
  if (largestPartTokens === instructions)
    return { subject: formatPart("Your instructions take", instructions), remedy: "Shorten them" };
  if (largestPartTokens === files) {
    const subject = formatPart(`${fileNames.join(", ")} ${fileNames.length === 1 ? "takes" : "take"}`, files);
    return { subject, remedy: "Attach less" };
  }
  return isMerge
    ? { subject: formatPart("The answers to merge take", prompt), remedy: "Merge fewer" }
    : { subject: formatPart("This message takes", prompt), remedy: "Shorten it" };
}

/** Returns the error for a `context` that is too large to send, or undefined if it fits. */
export function findSizeError(context: CompiledContext, input: SizeErrorInput): AppError | undefined {
  if (context.oversizedFileName) {
    return new AppError(
      "TOO_LARGE",
      `With ${context.oversizedFileName}, this message is over the 21 MB of files that a host takes. Attach a smaller one.`,
    );
  }
  if (context.fitsWindow) return undefined;
  const { subject, remedy } = describeLargestPart(context, input.isMerge);
  const windowDescription = `${getShortModelName(input.model)} holds ${input.windowTokens.toLocaleString("en")} in all, with its answer`;
  return new AppError(
    "CONTEXT_TOO_LARGE",
    `${subject}, and ${windowDescription}. ${remedy}, or pick a model with a larger window.`,
    {
      remedy: "pick-model",
      models: input.findLargerModels(context.promptTokens),
    },
  );
}
