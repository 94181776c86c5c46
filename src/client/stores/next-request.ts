import type { ConversationOptions } from "@/protocol/context";
import type { Conversation } from "@/protocol/conversation";
import type { Generation } from "@/protocol/generation";
import type { ModelDefinition } from "@/protocol/models";
import { applyOptionChanges } from "@/protocol/options";
import type { ProjectSummary } from "@/protocol/projects";
import type { Workspace } from "@/protocol/workspace";
import type { Draft } from "./draft-store";
import type { LoadedConversation } from "./loaded-conversation";
import { findGenerationModel, type ModelReference, type ModelState } from "./model-store";
import type { OutboxEntry } from "./outbox-store";

/** The store values from which `resolveNextRequest` selects one conversation's models and options. */
export interface NextRequestInputs {
  draft: Pick<Draft, "modelId" | "comparedModelIds" | "projectId" | "pendingOptions">;
  loadedConversation: LoadedConversation | undefined;
  /** The conversation list's entry, used until `loadedConversation` has the conversation's metadata. */
  listedConversation: Conversation | undefined;
  lastOutboxEntry: OutboxEntry | undefined;
  workspace: Pick<Workspace, "projects" | "startingModelId"> | null;
  modelState: ModelState;
}

export interface SelectedModel extends ModelReference {
  /** Undefined if the model is unavailable or, for a model selected before a reload, until the catalog has loaded. */
  definition: ModelDefinition | undefined;
  isUnavailable: boolean;
}

export interface NextRequest {
  /** The selected model, or all compared models. Empty if the user has to pick one. */
  models: SelectedModel[];
  /** The options in effect, including changes that the server has not stored yet. */
  options: ConversationOptions;
  project: ProjectSummary | undefined;
}

/** Returns the model of a request that is newer than the conversation's metadata, if there is one. */
function findLatestRequestModelId({ lastOutboxEntry, loadedConversation }: NextRequestInputs): string | undefined {
  if (lastOutboxEntry) return lastOutboxEntry.answers[0]?.model.id;
  const isMetadataStale = loadedConversation?.revision !== loadedConversation?.conversation?.revision;
  return isMetadataStale ? loadedConversation?.path.at(-1)?.generation?.modelId : undefined;
}

/**
 * Chooses the models and options of a conversation's next request.
 *
 * A prompt goes to the draft's compared models, else the draft's model, else the conversation's last model, else the
 * project's or the workspace's default. A retry of the message `retriedMessage` goes to the draft's model, else to the
 * model of that message, and only to one that is available.
 */
export function resolveNextRequest(
  inputs: NextRequestInputs,
  retriedMessage?: { generation?: Generation },
): NextRequest {
  const { draft, workspace, modelState } = inputs;
  const conversation = inputs.loadedConversation?.conversation ?? inputs.listedConversation;
  const project = workspace?.projects.find(({ id }) => id === (conversation?.projectId ?? draft.projectId));

  const toSelectedModel = (id: string): SelectedModel => {
    const definition = modelState.modelsById[id];
    const isUnavailable = !definition && modelState.catalog !== null;
    return { id, name: definition?.name ?? id, provider: definition?.provider, definition, isUnavailable };
  };
  const listPromptModels = () => {
    const modelId =
      draft.modelId ??
      findLatestRequestModelId(inputs) ??
      conversation?.modelId ??
      project?.modelId ??
      workspace?.startingModelId;
    return (draft.comparedModelIds ?? (modelId ? [modelId] : [])).map(toSelectedModel);
  };
  const listRetryModels = (generation: Generation | undefined) => {
    if (draft.modelId && modelState.modelsById[draft.modelId]) return [toSelectedModel(draft.modelId)];
    const originalModel = findGenerationModel(generation, modelState);
    return originalModel ? [{ ...toSelectedModel(originalModel.id), ...originalModel }] : [];
  };

  return {
    models: retriedMessage ? listRetryModels(retriedMessage.generation) : listPromptModels(),
    options: applyOptionChanges(conversation?.options ?? {}, draft.pendingOptions?.changes),
    project,
  };
}
