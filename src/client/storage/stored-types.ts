/**
 * The formats of the values that the browser stores. Changing a type here changes a format: give it a new version, and
 * convert the previous one in `migrate-storage.ts`.
 *
 * The version is part of the key prefix (`draft.v2:KEY`), so a build never reads or overwrites a value of a newer
 * version. A prefix without a suffix is version 1. Types from `@/protocol` are the HTTP format, which is stable too.
 */
import type { Conversation, Message } from "@/protocol/conversation";
import type { Attachment } from "@/protocol/files";
import type { OptionChanges } from "@/protocol/options";
import type { Workspace } from "@/protocol/workspace";

export interface StoredDraft {
  text: string;
  files?: Attachment[];
  modelId?: string;
  comparedModelIds?: string[];
  comparedPromptId?: string;
  projectId?: string;
  temporary?: boolean;
  excludedAttachmentKeys?: string[];
  optionChanges?: OptionChanges;
  optionsSavedRevision?: number;
}

interface StoredMutation {
  id: string;
  queuedAt: number;
}

export interface StoredOutboxEntry extends StoredMutation {
  conversationId: string;
  createsConversation: boolean;
  path: string;
  body: Record<string, unknown>;
  promptId: string;
  promptDepth: number;
  siblingIds?: string[];
  answers: { id: string; modelId: string; modelName: string; provider?: string }[];
  initialAnswerText?: string;
  replacedAnswerId?: string;
  prompt?: { parentId: string | null; selectsParent: boolean; editedPromptId?: string; draft: StoredDraft };
}

export interface StoredRequest extends StoredMutation {
  method: "POST" | "PATCH" | "DELETE";
  path: string;
  body?: object;
}

/** A Stop request, whose `id` is that of the answer, or a save of the option changes in the conversation's draft. */
export interface StoredConversationMutation extends StoredMutation {
  conversationId: string;
}

export interface StoredUpload extends StoredMutation {
  draftKey: string;
  name: string;
  file: File;
}

/** The type of the values in IndexedDB, by key prefix. */
export interface DurableValues {
  "draft.v2": StoredDraft;
  "outbox.v2": StoredOutboxEntry;
  "request.v2": StoredRequest;
  "stop.v2": StoredConversationMutation;
  "options.v2": StoredConversationMutation;
  "upload.v2": StoredUpload;
}

/** The type of the values in localStorage, by key prefix. */
export interface LocalValues {
  /** The id of the focused answer of a comparison, by prompt id. */
  pane: Record<string, string>;
  /** The last page. It has no reading position if the user was at the end of the conversation. */
  place: { path: string; depth?: number; anchor?: { childIndexes: number[]; topPx: number } };
  /** The unsaved text of a settings field. */
  setting: string;
  /** `updatedAt` of each unread conversation, by id. */
  unread: Record<string, number>;
  workspace: Workspace;
}

/** The name of the offline cache in Cache Storage, at version 1. A later version takes a suffix, as a prefix does. */
export const CACHE_NAME = "copies";

export interface StoredConversation {
  copiedAt: number;
  conversation: Conversation;
  leafId: string | null;
  /** The length of the active path, of which `messages` holds only the end. */
  length: number;
  messages: Message[];
}
