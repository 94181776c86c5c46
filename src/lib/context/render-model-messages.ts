import type { Role } from "@/protocol/conversation";
import type { ModelMessage } from "../gateway/types";
import type { ContextPlan } from "./context-plan";
import { isIncluded, type FileAllocation } from "./file-allocator";
import { formatDate, formatDateTag } from "./system-prompt";
import type { ContextInput } from "./types";

const ROLE_LABELS = { user: "the user", assistant: "you" };
export const OMITTED_MESSAGES_TEXT = "[Some earlier messages of this conversation are not included.]";

export const wrapInTag = (tag: string, text: string) => `<${tag}>\n${text}\n</${tag}>`;
export const quoteMessage = (tag: string, role: Role, text: string) =>
  wrapInTag(tag, `From ${ROLE_LABELS[role]}: ${text}`);
const joinParagraphs = (paragraphs: (string | undefined)[]) => paragraphs.filter(Boolean).join("\n\n");

function renderFileText(allocation: FileAllocation): string | undefined {
  const name = JSON.stringify(allocation.file.name);
  if (!isIncluded(allocation)) return `[The attachment ${name} is not included.]`;
  return allocation.text === undefined ? undefined : `<file name=${name}>\n${allocation.text}\n</file>`;
}

function renderMessage(role: Role, text: string, allocations: FileAllocation[] = []): ModelMessage {
  return {
    role,
    text: joinParagraphs([text, ...allocations.map(renderFileText)]),
    files: allocations.flatMap(({ upload }) => upload ?? []),
  };
}

/** Renders files whose message is not included. Each upload gets a line with `label` and its file name. */
function renderDetachedFiles(allocations: FileAllocation[], label: string): ModelMessage {
  const includedFiles = allocations.filter(isIncluded);
  const labels = includedFiles
    .filter(({ upload }) => upload)
    .map(({ file }) => `[${label}: ${JSON.stringify(file.name)}]`);
  return renderMessage("user", labels.join("\n"), includedFiles);
}

/**
 * Moves generated images from an assistant message to a following user message, because hosts accept images only from
 * the user role.
 */
function moveGeneratedImages(modelMessage: ModelMessage): ModelMessage[] {
  if (modelMessage.role !== "assistant" || !modelMessage.files?.length) return [modelMessage];
  return [
    { role: "assistant", text: modelMessage.text.trim() ? modelMessage.text : "(a picture)" },
    { role: "user", text: "(your picture)", files: modelMessage.files },
  ];
}

/**
 * Drops empty messages and merges adjacent messages of the same role, because some hosts require alternating roles that
 * start with "user".
 */
function mergeAdjacentMessages(modelMessages: ModelMessage[]): ModelMessage[] {
  const mergedMessages: Required<ModelMessage>[] = [];
  for (const { role, text, files = [] } of modelMessages) {
    if (!/\S/.test(text) && files.length === 0) continue;
    const lastMessage = mergedMessages.at(-1);
    if (role === "assistant" && lastMessage?.role === "system")
      mergedMessages.push({ role: "user", text: OMITTED_MESSAGES_TEXT, files: [] });
    if (lastMessage?.role === role) {
      lastMessage.text = joinParagraphs([lastMessage.text, text]);
      lastMessage.files.push(...files);
    } else mergedMessages.push({ role, text, files: [...files] });
  }
  return mergedMessages;
}

export interface ContextTexts {
  systemText: string;
  /** Replaces the messages that are not included in full: a summary, `OMITTED_MESSAGES_TEXT`, both or neither. */
  omittedHistoryText: string;
  recalledText: string;
}

/** Renders `plan` as upstream messages. Stable parts come first, and parts that depend on the prompt come last. */
export function renderModelMessages(input: ContextInput, plan: ContextPlan, texts: ContextTexts): ModelMessage[] {
  const earlierMessages = input.retainedMessages.filter(({ depth }) => depth < plan.firstDepth).toReversed();
  const modelMessages: ModelMessage[] = [
    { role: "system", text: texts.systemText },
    renderDetachedFiles(plan.projectFiles, "Project file"),
    ...earlierMessages
      .filter(({ id }) => !plan.pinTokens.has(id))
      .map(({ id }) => renderDetachedFiles(plan.branchFiles.get(id) ?? [], "From an earlier message")),
    { role: "user", text: texts.omittedHistoryText },
    ...earlierMessages
      .filter(({ id }) => plan.pinTokens.has(id))
      .map(({ id, role, pinnedText }) =>
        renderMessage("user", quoteMessage("pinned_message", role, pinnedText ?? ""), plan.branchFiles.get(id)),
      ),
  ];

  let currentDate = formatDate(input.startedAt, input.timeZone);
  const appendDateTagIfChanged = (date: string) => {
    if (date !== currentDate) modelMessages.push({ role: "user", text: formatDateTag(date) });
    currentDate = date;
  };
  for (const { id, role, text, date } of plan.recentMessages.toReversed()) {
    if (date !== undefined) appendDateTagIfChanged(date);
    modelMessages.push(...moveGeneratedImages(renderMessage(role, text, plan.branchFiles.get(id))));
  }
  appendDateTagIfChanged(formatDate(input.prompt.createdAt, input.timeZone));
  modelMessages.push(
    { role: "user", text: texts.recalledText },
    renderMessage("user", input.prompt.text, plan.promptFiles),
  );
  return mergeAdjacentMessages(modelMessages);
}
