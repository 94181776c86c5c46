import type { OptionChanges } from "@/protocol/options";
import { createMutationStore, type Mutation } from "../api/mutation-queue";
import type { SharedFields, StorageMapper } from "../storage/durable-storage";
import type { StoredConversationMutation, StoredOutboxEntry } from "../storage/stored-types";
import { draftMapper, type Draft } from "./draft-store";
import type { ModelReference } from "./model-store";

/** A mutation that concerns one conversation. */
export interface ConversationMutation extends Mutation {
  conversationId: string;
}

/**
 * A billable request that the server has not confirmed. Client-generated message ids make the request idempotent. `id`
 * equals `answers[0].id`.
 */
export interface OutboxEntry extends ConversationMutation {
  createsConversation: boolean;
  path: string;
  body: Record<string, unknown> & { optionChanges?: OptionChanges };
  /** The prompt that `answers` reply to. It is new if `prompt` is set. */
  promptId: string;
  promptDepth: number;
  /** `siblingIds` of the new prompt if `prompt` is set, and otherwise of the new answer. */
  siblingIds?: string[];
  /** One answer, or several for a comparison. */
  answers: { id: string; model: ModelReference }[];
  /** The text of the partial answer that the request continues. */
  initialAnswerText?: string;
  /** Id of the answer that the new answer replaces in a comparison. Has no effect outside a comparison. */
  replacedAnswerId?: string;
  prompt?: {
    parentId: string | null;
    /** True if the parent is a compared answer, so that the prompt ends the comparison. */
    selectsParent: boolean;
    editedPromptId?: string;
    /** The prompt's text, files and selections, which are restored if the request is rejected. */
    draft: Draft;
  };
}

const copyConversationMutation = ({ id, queuedAt, conversationId }: StoredConversationMutation) => ({
  id,
  queuedAt,
  conversationId,
});

export const conversationMutationMapper: StorageMapper<ConversationMutation, StoredConversationMutation> = {
  toStored: copyConversationMutation,
  fromStored: copyConversationMutation,
};

/** Copies the fields that have the same name and type in memory and in storage. */
const copySharedFields = (entry: Omit<SharedFields<OutboxEntry, StoredOutboxEntry>, "answers" | "prompt">) => ({
  ...copyConversationMutation(entry),
  createsConversation: entry.createsConversation,
  path: entry.path,
  body: entry.body,
  promptId: entry.promptId,
  promptDepth: entry.promptDepth,
  siblingIds: entry.siblingIds,
  initialAnswerText: entry.initialAnswerText,
  replacedAnswerId: entry.replacedAnswerId,
});

export const outboxEntryMapper: StorageMapper<OutboxEntry, StoredOutboxEntry> = {
  toStored: ({ answers, prompt, ...entry }) => ({
    ...copySharedFields(entry),
    answers: answers.map(({ id, model }) => ({
      id,
      modelId: model.id,
      modelName: model.name,
      provider: model.provider,
    })),
    prompt: prompt && {
      parentId: prompt.parentId,
      selectsParent: prompt.selectsParent,
      editedPromptId: prompt.editedPromptId,
      draft: draftMapper.toStored(prompt.draft),
    },
  }),
  fromStored: ({ answers, prompt, ...entry }) => ({
    ...copySharedFields(entry),
    answers: answers.map(({ id, modelId, modelName, provider }) => ({
      id,
      model: { id: modelId, name: modelName, provider },
    })),
    prompt: prompt && {
      parentId: prompt.parentId,
      selectsParent: prompt.selectsParent,
      editedPromptId: prompt.editedPromptId,
      draft: draftMapper.fromStored(prompt.draft),
    },
  }),
};

export const useOutbox = createMutationStore<OutboxEntry>();

export const findOutboxEntry = (answerId: string) =>
  useOutbox.getState().entries.find(({ answers }) => answers.some(({ id }) => id === answerId));

export const findLastOutboxEntry = (conversationId: string | null, { entries } = useOutbox.getState()) =>
  entries.findLast((entry) => entry.conversationId === conversationId);

export const useLastOutboxEntry = (conversationId: string | null) =>
  useOutbox((outbox) => findLastOutboxEntry(conversationId, outbox));

/** The Stop requests that the server has not confirmed. Each entry's `id` is the id of the answer to stop. */
export const usePendingStops = createMutationStore<ConversationMutation>();

export const hasPendingStop = (answerId: string, { entries } = usePendingStops.getState()) =>
  entries.some(({ id }) => id === answerId);
