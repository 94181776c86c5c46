import type { ConversationOptions } from "./context";
import type { Attachment } from "./files";
import type { Generation } from "./generation";
import type { ImportSource } from "./import-export";
import type { ModelDefinition } from "./models";
import type { Spend } from "./money";

export type Role = "user" | "assistant";

export interface Message {
  id: string;
  parentId: string | null;
  /** Number of ancestors, which is also the message's index in any path that contains it. */
  depth: number;
  role: Role;
  text: string;
  createdAt: number;
  /** Ids of this message and its siblings, oldest first. Absent if it has no siblings. */
  siblingIds?: string[];
  files?: Attachment[];
  /** True if the message is included in the context of every later request, regardless of its age. */
  pinned?: boolean;
  generation?: Generation;
  /** All answers of a side-by-side comparison, including this message. Absent outside a comparison. */
  compared?: Message[];
}

export interface RunningAnswer {
  id: string;
  modelName: string;
}

export interface Conversation {
  id: string;
  title: string;
  /** Incremented on every change, so that a stale response never overwrites newer state. */
  revision: number;
  pinned: boolean;
  archived: boolean;
  updatedAt: number;
  leafId: string | null;
  /** Number of messages on the active path. */
  messageCount: number;
  /** Estimated token count of the active path. */
  pathTokens: number;
  modelId: string | null;
  modelName: string | null;
  options: ConversationOptions;
  running: boolean;
  /** The answers being generated, on any branch. Absent if there are none. */
  runningAnswers?: RunningAnswer[];
  spend: Spend;
  importedFrom: ImportSource | null;
  projectId: string | null;
  /**
   * True if the conversation is purged when closed. `isPermitted` defines the operations allowed on a temporary
   * conversation.
   */
  temporary: boolean;
  /** True if a generation has ended and no client has displayed its answer yet. */
  unread: boolean;
}

export interface ConversationList {
  conversations: Conversation[];
  /** The `cursor` parameter that requests the next page, or null on the last page. */
  nextCursor: string | null;
}

/** A contiguous range of the active path, oldest message first. */
export interface ConversationPage {
  conversation: Conversation;
  messages: Message[];
  /** The conversation's most recent model, or null if it is not in the catalog. */
  model: ModelDefinition | null;
}

export const TEMPORARY_TITLE = "Temporary conversation";
export const MAX_COMPARED_MODELS = 4;
/** Maximum number of existing answers in a side-by-side comparison. */
export const MAX_COMPARED_ANSWERS = 8;
export const MESSAGES_PER_PAGE = 30;
export const MAX_PROMPT_CHARACTERS = 2_000_000;
export const MAX_TITLE_CHARACTERS = 200;

const DERIVED_TITLE_CHARACTERS = 60;

/**
 * Returns the first `DERIVED_TITLE_CHARACTERS` (60) characters of `prompt`, truncated at a word boundary where
 * possible.
 */
export function deriveTitleFromPrompt(prompt: string): string {
  const promptPrefix = prompt.trimStart().slice(0, DERIVED_TITLE_CHARACTERS * 4);
  const characters = Array.from(promptPrefix.replace(/\s+/g, " ").trim());
  if (characters.length <= DERIVED_TITLE_CHARACTERS) return characters.join("") || "New conversation";
  const lastSpaceIndex = characters.lastIndexOf(" ", DERIVED_TITLE_CHARACTERS);
  return `${characters.slice(0, lastSpaceIndex > DERIVED_TITLE_CHARACTERS / 2 ? lastSpaceIndex : DERIVED_TITLE_CHARACTERS).join("")}…`;
}

/** The depth and the first characters of a prompt on the active path. */
export interface OutlineEntry {
  depth: number;
  text: string;
}

/** The number of occurrences of the search text in the message at `depth` on the active path. */
export interface FindMatch {
  depth: number;
  count: number;
}

/**
 * Returns false where "$0" would be misleading: while the first answer is being generated, and for an imported
 * conversation without costs.
 */
export const shouldShowSpend = ({ spend, running, importedFrom }: Conversation) =>
  spend.usd > 0 || (!running && (!importedFrom || spend.unknownCount > 0));
