import type { Message } from "@/protocol/conversation";
import { getComparedMessages, type LoadedConversation } from "./loaded-conversation";
import type { OutboxEntry } from "./outbox-store";

function buildAnswer(entry: OutboxEntry, { id, model }: OutboxEntry["answers"][number]): Message {
  return {
    id,
    parentId: entry.promptId,
    depth: entry.promptDepth + 1,
    role: "assistant",
    text: entry.initialAnswerText ?? "",
    createdAt: entry.queuedAt,
    siblingIds: entry.prompt ? undefined : entry.siblingIds,
    generation: {
      id,
      status: "queued",
      modelId: model.id,
      modelName: model.name,
      provider: model.provider ?? null,
      modelAvailable: true,
      servedModelId: null,
      servedModelName: null,
      host: null,
      finishReason: null,
      error: null,
      hasReasoning: false,
      reasoningMs: null,
      firstTokenMs: null,
      durationMs: null,
      citations: [],
      notes: [],
      tokens: {},
      cost: { confidence: "unknown" },
    },
  };
}

/**
 * Builds the consecutive messages that end the active path while `entry` is pending. The existing answers of a
 * comparison are taken from `confirmedPath`.
 */
export function buildOptimisticMessages(entry: OutboxEntry, confirmedPath: LoadedConversation["path"]): Message[] {
  const { prompt, promptId, promptDepth, replacedAnswerId } = entry;
  const answers = entry.answers.map((answer) => buildAnswer(entry, answer));
  const [answer] = answers;
  if (!answer) return [];
  if (!prompt) {
    const existingAnswers = replacedAnswerId ? confirmedPath[answer.depth]?.compared : undefined;
    return [{ ...answer, compared: existingAnswers?.map((pane) => (pane.id === replacedAnswerId ? answer : pane)) }];
  }
  const { parentId, selectsParent, draft } = prompt;
  return [
    ...getComparedMessages(confirmedPath[promptDepth - 1]).filter(({ id }) => selectsParent && id === parentId),
    {
      id: promptId,
      parentId,
      depth: promptDepth,
      role: "user",
      text: draft.text,
      files: draft.files,
      createdAt: entry.queuedAt,
      siblingIds: entry.siblingIds,
    },
    { ...answer, compared: answers.length > 1 ? answers : undefined },
  ];
}

/** Returns true if `buildOptimisticMessages` returns the message `id` for `entry`. */
export const isOptimisticMessage = ({ id: answerId, promptId, prompt }: OutboxEntry, { id }: Message) =>
  id === answerId || (prompt !== undefined && (id === promptId || (prompt.selectsParent && id === prompt.parentId)));
