import { create } from "zustand";
import { mergeAttachments } from "@/protocol/attachments";
import type { Attachment } from "@/protocol/files";
import type { OptionChanges } from "@/protocol/options";
import { releaseRemovedUploads } from "../api/upload-leases";
import { createDurableStorage, type SharedFields, type StorageMapper } from "../storage/durable-storage";
import type { StoredDraft } from "../storage/stored-types";

/** The text, files and selections for a conversation's next prompt. */
export interface Draft {
  text: string;
  /** The selected model. Set only while it differs from the conversation's last model. */
  modelId?: string;
  files?: Attachment[];
  /**
   * Attachment keys of the files that an edit removes. Set only in an edit draft. A draft in the 0.1.0 format contains
   * file ids instead.
   */
  excludedAttachmentKeys?: string[];
  /** Option changes that the loaded conversation does not include yet. Managed by `options-store.ts`. */
  pendingOptions?: {
    changes: OptionChanges;
    /** The conversation revision at which the server stored `changes`. */
    savedRevision?: number;
  };
  /** Set only in the draft of a new conversation. */
  projectId?: string;
  // `comparedModelIds`, `comparedPromptId` and `temporary` persist after a prompt is sent.
  /** Ids of the selected models. Set only while several are selected for comparison. */
  comparedModelIds?: string[];
  /** Id of the last prompt sent to `comparedModelIds`. The selection is cleared when that comparison ends, on any device. */
  comparedPromptId?: string;
  temporary?: boolean;
}

/** Draft key for a conversation that has not been created yet. */
export const NEW_CONVERSATION_KEY = "new";

/** Copies the fields that have the same name and type in memory and in storage. */
const copySharedFields = (draft: SharedFields<Draft, StoredDraft>) => ({
  text: draft.text,
  files: draft.files,
  modelId: draft.modelId,
  comparedModelIds: draft.comparedModelIds,
  comparedPromptId: draft.comparedPromptId,
  projectId: draft.projectId,
  temporary: draft.temporary,
  excludedAttachmentKeys: draft.excludedAttachmentKeys,
});

export const draftMapper: StorageMapper<Draft, StoredDraft> = {
  toStored: ({ pendingOptions, ...draft }) => ({
    ...copySharedFields(draft),
    optionChanges: pendingOptions?.changes,
    optionsSavedRevision: pendingOptions?.savedRevision,
  }),
  fromStored: ({ optionChanges, optionsSavedRevision, ...storedDraft }) => ({
    ...copySharedFields(storedDraft),
    pendingOptions: optionChanges && { changes: optionChanges, savedRevision: optionsSavedRevision },
  }),
};

const storage = createDurableStorage("draft.v2", draftMapper);

export const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));
export const getDraft = (key: string): Draft => useDrafts.getState()[key] ?? { text: "" };

/**
 * Loads the stored drafts and subscribes to changes from other tabs, so that no tab overwrites text that it never
 * displayed.
 */
export async function loadDrafts(): Promise<void> {
  const keysChangedInOtherTabs = new Set<string>();
  storage.onChangeInOtherTab((key, draft) => {
    keysChangedInOtherTabs.add(key);
    useDrafts.setState({ [key]: draft });
  });
  for (const [key, draft] of await storage.readAll()) {
    if (keysChangedInOtherTabs.has(key)) continue;
    // `inMemoryDraft` is defined if the user typed before the stored `draft` was loaded.
    const inMemoryDraft = useDrafts.getState()[key];
    if (inMemoryDraft)
      updateDraft(key, {
        ...draft,
        ...inMemoryDraft,
        text: [draft.text, inMemoryDraft.text].filter(Boolean).join("\n"),
      });
    else useDrafts.setState({ [key]: draft });
  }
}

export function updateDraft(key: string, changes: Partial<Draft>): void {
  const draft = { ...getDraft(key), ...changes };
  const nonEmptyDraft = Object.values({ ...draft, files: draft.files?.length }).some(Boolean) ? draft : undefined;
  useDrafts.setState({ [key]: nonEmptyDraft });
  void storage.write(key, nonEmptyDraft);
}

/** Returns the draft key for an unsent edit of `promptId`. `discardDraft(conversationId)` also deletes these drafts. */
export const getEditDraftKey = (conversationId: string, promptId: string) => `${conversationId}/${promptId}`;

export function discardDraft(key: string): void {
  for (const draftKey of [
    key,
    ...Object.keys(useDrafts.getState()).filter((candidateKey) => candidateKey.startsWith(getEditDraftKey(key, ""))),
  ]) {
    useDrafts.setState({ [draftKey]: undefined });
    void storage.write(draftKey, undefined);
  }
}

export function clearSentDraft(key: string): void {
  if (key === NEW_CONVERSATION_KEY) discardDraft(key);
  else updateDraft(key, { text: "", modelId: undefined, files: undefined });
}

/** Merges `unsentDraft` into the draft `key`, placing its text and files before any that were added since. */
export function mergeIntoDraft(key: string, unsentDraft: Draft): void {
  const currentDraft = getDraft(key);
  const files = mergeAttachments(unsentDraft.files ?? [], currentDraft.files ?? []);
  releaseRemovedUploads(unsentDraft.files ?? [], files);
  updateDraft(key, {
    comparedModelIds: unsentDraft.comparedModelIds ?? currentDraft.comparedModelIds,
    comparedPromptId: unsentDraft.comparedPromptId ?? currentDraft.comparedPromptId,
    projectId: unsentDraft.projectId ?? currentDraft.projectId,
    temporary: unsentDraft.temporary ?? currentDraft.temporary,
    text: [unsentDraft.text, currentDraft.text].filter(Boolean).join("\n\n"),
    files,
    modelId: currentDraft.modelId ?? unsentDraft.modelId,
    pendingOptions: unsentDraft.pendingOptions
      ? { changes: { ...unsentDraft.pendingOptions.changes, ...currentDraft.pendingOptions?.changes } }
      : currentDraft.pendingOptions,
  });
}

/**
 * Moves the draft of `conversationId` to the new-conversation draft. Used when the conversation was deleted in another
 * tab or on another device.
 */
export function moveDraftToNewConversation(conversationId: string): void {
  const draft = getDraft(conversationId);
  if (draft.text || draft.files?.length) mergeIntoDraft(NEW_CONVERSATION_KEY, draft);
  discardDraft(conversationId);
}
