/**
 * Converts the version 1 drafts and mutations, which release 0.1.0 wrote to localStorage and later builds to IndexedDB
 * under the same keys. Loaded only if such a value exists.
 */
import type { IDBPDatabase } from "idb";
import type { ConversationOptions } from "@/protocol/context";
import type { Message } from "@/protocol/conversation";
import type { Attachment } from "@/protocol/files";
import type { OptionChanges } from "@/protocol/options";
import type { DurableValues, StoredDraft, StoredOutboxEntry, StoredRequest, StoredUpload } from "./stored-types";

interface DraftV1 {
  text: string;
  files?: Attachment[];
  modelId?: string;
  comparedIds?: string[];
  comparedFor?: string;
  projectId?: string;
  temporary?: boolean;
  leftOutIds?: string[];
  pendingOptions?: { changes: OptionChanges; savedRevision?: number };
  /** Release 0.1.0 stored a complete replacement of the options, and `webSearch`, in place of `pendingOptions`. */
  options?: ConversationOptions;
  webSearch?: boolean;
}

interface OutboxEntryV1 {
  conversationId: string;
  answerId: string;
  path: string;
  body: Record<string, unknown> & { replaces?: string };
  /** The optimistic messages: optionally the selected answer of a comparison, optionally a prompt, and an answer. */
  tail: Message[];
  startsConversation: boolean;
  modes?: Omit<DraftV1, "text" | "files">;
  edit?: { promptId: string; leftOutIds?: string[] };
}

type UploadV1 = Omit<StoredUpload, "queuedAt"> & { sequence: number };

type MigratedEntry = [key: string, value: DurableValues[keyof DurableValues]];

const OPTION_RESET: OptionChanges = {
  instructions: null,
  effort: null,
  temperature: null,
  maxTokens: null,
  preset: null,
  ownInstructions: null,
};

function migrateOptionChanges({ pendingOptions, options, webSearch }: DraftV1): OptionChanges | undefined {
  if (!options && !webSearch) return pendingOptions?.changes;
  return { ...(options && { ...OPTION_RESET, ...options }), ...(webSearch && { webSearch }) };
}

const migrateDraft = (draft: DraftV1): StoredDraft => ({
  text: draft.text,
  files: draft.files,
  modelId: draft.modelId,
  comparedModelIds: draft.comparedIds,
  comparedPromptId: draft.comparedFor,
  projectId: draft.projectId,
  temporary: draft.temporary,
  excludedAttachmentKeys: draft.leftOutIds,
  optionChanges: migrateOptionChanges(draft),
  optionsSavedRevision: draft.pendingOptions?.savedRevision,
});

function migrateOutboxEntry({ tail, modes, edit, body, ...entry }: OutboxEntryV1): StoredOutboxEntry {
  const prompt = tail.find(({ role }) => role === "user");
  const answer = tail.at(-1);
  if (!answer?.generation || !answer.parentId) throw new Error(`Outbox entry ${entry.answerId} has no answer.`);
  // Without a prompt, the other members of `compared` are existing answers.
  const newAnswers = (prompt && answer.compared) ?? [answer];
  const { modelId } = answer.generation;
  return {
    id: entry.answerId,
    queuedAt: answer.createdAt,
    conversationId: entry.conversationId,
    createsConversation: entry.startsConversation,
    path: entry.path,
    body,
    promptId: answer.parentId,
    promptDepth: answer.depth - 1,
    siblingIds: (prompt ?? answer).siblingIds,
    answers: newAnswers.flatMap(({ id, generation }) =>
      generation
        ? {
            id,
            modelId: generation.modelId,
            modelName: generation.modelName,
            provider: generation.provider ?? undefined,
          }
        : [],
    ),
    initialAnswerText: answer.text || undefined,
    replacedAnswerId: body.replaces,
    prompt: prompt && {
      parentId: prompt.parentId,
      selectsParent: tail[0] !== prompt,
      // An entry in the 0.1.0 format has no `edit` field. If `prompt` has siblings, it is an edit of its previous
      // sibling.
      editedPromptId: edit?.promptId ?? prompt.siblingIds?.at(-2),
      draft: migrateDraft({ ...modes, text: prompt.text, files: prompt.files, modelId, leftOutIds: edit?.leftOutIds }),
    },
  };
}

/** The converters of version 1 values, by key prefix. `key` is the rest of the storage key. */
const CONVERTERS: Record<string, { convert(key: string, value: unknown): MigratedEntry[] }> = {
  draft: {
    convert(key, draftV1: DraftV1) {
      const draft = migrateDraft(draftV1);
      const entries: MigratedEntry[] = [[`draft.v2:${key}`, draft]];
      // A version 1 draft has no mutation for its unsaved `optionChanges`, so an `options.v2` mutation is added for an
      // existing conversation.
      if (key !== "new" && draft.optionChanges && draft.optionsSavedRevision === undefined)
        entries.push([`options.v2:${key}`, { id: key, queuedAt: 0, conversationId: key }]);
      return entries;
    },
  },
  outbox: { convert: (id, entry: OutboxEntryV1) => [[`outbox.v2:${id}`, migrateOutboxEntry(entry)]] },
  owed: {
    convert: (id, { method, path, body }: Omit<StoredRequest, "id" | "queuedAt">) => [
      [`request.v2:${id}`, { id, queuedAt: Number(id), method, path, body }],
    ],
  },
  stop: { convert: (id, conversationId: string) => [[`stop.v2:${id}`, { id, queuedAt: 0, conversationId }]] },
  upload: {
    convert: (id, { sequence, draftKey, name, file }: UploadV1) => [
      [`upload.v2:${id}`, { id, queuedAt: sequence, draftKey, name, file }],
    ],
  },
};

/** Returns the version 2 entries that replace the version 1 `value` under `storageKey`. */
export function migrateEntry(storageKey: string, value: unknown): MigratedEntry[] {
  const [prefix = "", key = ""] = storageKey.split(":");
  const converter = CONVERTERS[prefix];
  if (!converter) throw new Error(`No migration exists for the key ${storageKey}.`);
  return converter.convert(key, value);
}

/**
 * Returns `draft` with `existingDraft.text` appended, unless `draft.text` already contains it. Both drafts exist if an
 * earlier migration failed, or a tab with an older build was open.
 */
function mergeDrafts(existingDraft: StoredDraft | undefined, draft: StoredDraft): StoredDraft {
  if (!existingDraft || draft.text.includes(existingDraft.text)) return draft;
  return { ...draft, text: `${draft.text}\n${existingDraft.text}` };
}

/**
 * Replaces the values whose key satisfies `isOutdatedKey`, in one transaction, so that an outbox entry is never
 * migrated without its Stop request. A value that cannot be converted is logged and left in place.
 */
export function migrateStorage(
  database: IDBPDatabase,
  storeName: string,
  isOutdatedKey: (key: string) => boolean,
): Promise<void> {
  // The lock keeps a second tab from migrating a localStorage value that the first has already sent.
  return navigator.locks.request("migration", async () => {
    const { store, done } = database.transaction(storeName, "readwrite");
    const migratedLocalKeys: string[] = [];
    const replaceValues = async () => {
      const keys = new Set([...(await store.getAllKeys()).map(String), ...Object.keys(localStorage)]);
      for (const key of [...keys].filter(isOutdatedKey)) {
        const json = localStorage.getItem(key);
        const databaseValue = await store.get(key);
        let entries: MigratedEntry[];
        try {
          entries = migrateEntry(key, json === null ? databaseValue : JSON.parse(json));
        } catch (error) {
          console.warn(error);
          continue;
        }
        for (const [newKey, value] of entries)
          await store.put("text" in value ? mergeDrafts(await store.get(newKey), value) : value, newKey);
        await store.delete(key);
        migratedLocalKeys.push(key);
      }
    };
    await Promise.all([replaceValues(), done]);
    for (const key of migratedLocalKeys) localStorage.removeItem(key);
  });
}
