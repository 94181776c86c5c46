import type { ContextFileStatus } from "@/protocol/context-preview";
import { formatCount } from "@/protocol/format";
import { getShortModelName } from "@/protocol/models";
import type { ContextPlan } from "./context-plan";
import { isIncluded, type FileAllocation } from "./file-allocator";
import type { FileSelector } from "./file-selection";
import type { ContextInput } from "./types";

/** Returns the form in which each project, branch and prompt file is sent, or the reason for its omission. */
export function listFileStatuses(
  input: ContextInput,
  plan: ContextPlan,
  fileSelector: FileSelector,
): ContextFileStatus[] {
  const toStatus = (allocation: FileAllocation, messageId: string | null, canKeep = false): ContextFileStatus => {
    const { id, name, kind } = allocation.file;
    const isTextOnly = kind === "pdf" && !(allocation.upload && !allocation.upload.needsParsing);
    const includedForm = isTextOnly ? "text" : "original";
    const inclusionForm = isIncluded(allocation) ? includedForm : "omitted";
    return { id, name, messageId, form: inclusionForm, reason: allocation.exclusion?.reason, canKeep };
  };
  const statuses = [
    ...plan.projectFiles.map((allocation) => toStatus(allocation, null)),
    ...input.retainedMessages
      .toReversed()
      .flatMap((message) =>
        (plan.branchFiles.get(message.id) ?? []).map((allocation) =>
          toStatus(allocation, message.id, fileSelector.canIncludeByPinning(message, allocation)),
        ),
      ),
    ...plan.promptFiles.map((allocation) => toStatus(allocation, null)),
  ];
  // A file that was attached twice is not reported as omitted if one of its copies is included.
  const includedFileIds = new Set(statuses.filter(({ reason }) => reason === undefined).map(({ id }) => id));
  return statuses.filter(({ id, reason }) => reason === undefined || !includedFileIds.has(id));
}

/** Returns the notes that tell the user which messages are not sent, and why. */
export function describeOmittedMessages(
  input: ContextInput,
  plan: ContextPlan,
  {
    omittedCount,
    hasLastExchange,
    isWindowLimited,
  }: { omittedCount: number; hasLastExchange: boolean; isWindowLimited: boolean },
): string[] {
  const modelName = getShortModelName(input.model);
  const notes: string[] = [];
  if (!hasLastExchange) {
    const subject = plan.recentMessages.length === 0 ? "The last answer" : "Your previous message";
    notes.push(`${subject} is not sent whole: the window of ${modelName} is too small.`);
  }
  const omittedPinCount = input.retainedMessages.filter(
    ({ id, depth, pinnedText }) => pinnedText !== null && !plan.pinTokens.has(id) && depth < plan.firstDepth,
  ).length;
  if (omittedPinCount > 0)
    notes.push(`The window of ${modelName} is too small for ${formatCount(omittedPinCount, "pinned message")}.`);
  const limitDescription = isWindowLimited ? `the window of ${modelName}` : "the history limit";
  if (omittedCount > 0)
    notes.push(
      `Left out: ${formatCount(omittedCount, "earlier message")} past ${limitDescription}, with no summary yet.`,
    );
  return notes;
}
