import { MAX_TITLE_CHARACTERS, deriveTitleFromPrompt } from "@/protocol/conversation";
import { isPermitted } from "@/protocol/conversation-policy";
import type { FileStore } from "../files/file-store";
import type { ConversationRow, MessageRow } from "../conversations/tables";

const FORK_SUFFIX = " (fork)";

export const getForkTitle = (sourceTitle: string) =>
  sourceTitle.slice(0, MAX_TITLE_CHARACTERS - FORK_SUFFIX.length).toWellFormed() + FORK_SUFFIX;

/** Returns the title derived from `prompt`: the start of its text, or else the name of its first file. */
export const getPromptTitle = (files: FileStore, prompt: Pick<MessageRow, "id" | "text">) =>
  deriveTitleFromPrompt(
    prompt.text.trim() || (files.getAttachmentsByMessage([prompt.id]).get(prompt.id)?.[0]?.name ?? ""),
  );

/** Returns whether the title of `conversation` quotes `prompt`, or was generated from it. */
export function isTitleDerivedFrom(files: FileStore, conversation: ConversationRow, prompt: MessageRow): boolean {
  if (!isPermitted("title", conversation) || prompt.parentId !== null) return false;
  if (conversation.titlePromptId === prompt.id) return true;
  const [title, promptTitle] = [conversation.title, getPromptTitle(files, prompt)];
  return title.replaceAll(FORK_SUFFIX, "") === promptTitle.replaceAll(FORK_SUFFIX, "");
}
