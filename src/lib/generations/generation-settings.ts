import { resolveOptions, type OptionsUpdate } from "@/protocol/options";
import type { ModelSelector } from "../catalog/model-selector";
import type { ConversationRow } from "../conversations/tables";
import type { ProjectStore } from "../projects/project-store";

interface RequestedSettings extends OptionsUpdate {
  model?: string;
  /** Overrides the conversation's `webSearch` option for this request, and is not stored. */
  webSearch?: boolean;
}

/**
 * Resolves the model, options and project of a generation, a context preview or a summary. The model is `request.model`,
 * or else that of the conversation, of its project, or the default. `optionsToStore` is set only if `request` changes
 * the options.
 */
export function resolveGenerationSettings(
  { projects, modelSelector }: { projects: ProjectStore; modelSelector: ModelSelector },
  conversation: Pick<ConversationRow, "id" | "options" | "modelId" | "projectId">,
  request: RequestedSettings,
) {
  const project = projects.find(conversation.projectId);
  const options = resolveOptions(conversation.options, request);
  return {
    conversationId: conversation.id,
    options,
    optionsToStore: (request.options ?? request.optionChanges) ? options : undefined,
    project,
    selection: modelSelector.select(request.model, conversation.modelId ?? project?.modelId, {
      ...options,
      webSearch: request.webSearch ?? options.webSearch,
    }),
  };
}
