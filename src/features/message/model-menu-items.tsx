import type { Message } from "@/protocol/conversation";
import { formatPrices } from "@/protocol/format";
import { getShortModelName, type ModelDefinition } from "@/protocol/models";
import { Icon } from "@/ui/icon";
import { ProviderMonogram } from "@/ui/indicators";
import type { MenuItem } from "@/ui/menu";
import { regenerateAnswer, mergeAnswers } from "@/client/actions/request-answer";
import { listPreferredModels, useWorkspaceStore } from "@/client/stores/workspace-store";
import { retryWithAnotherModel } from "@/client/actions/retry-generation";
import { findGenerationModel, useModels } from "@/client/stores/model-store";
import { getComparedMessages } from "@/client/stores/loaded-conversation";

const MAX_FAVORITE_ITEMS = 5;

const createModelMenuItem = (model: ModelDefinition, onSelect: () => void): MenuItem => ({
  label: getShortModelName(model),
  icon: <ProviderMonogram name={model.provider ?? model.name} />,
  detail: <span className="mono cost">{formatPrices(model)}</span>,
  run: onSelect,
});

export function buildRegenerateMenuItems(conversationId: string, answer: Message): MenuItem[] {
  const { workspace } = useWorkspaceStore.getState();
  const originalModel = findGenerationModel(answer.generation);
  const favorites = (workspace ? listPreferredModels(workspace) : [])
    .filter(({ id }) => id !== originalModel?.id)
    .slice(0, MAX_FAVORITE_ITEMS);
  return [
    ...(originalModel
      ? [
          {
            label: "Same model",
            icon: <Icon name="refresh" />,
            run: () => regenerateAnswer(conversationId, answer, originalModel),
          },
        ]
      : []),
    ...favorites.map((model) => createModelMenuItem(model, () => regenerateAnswer(conversationId, answer, model))),
    { label: "Another model…", icon: <Icon name="search" />, run: () => retryWithAnotherModel(conversationId, answer) },
  ];
}

export function buildMergeMenuItems(conversationId: string, comparisonMessage: Message): MenuItem[] {
  const modelIds = new Set(
    getComparedMessages(comparisonMessage).flatMap(({ generation }) =>
      generation && !generation.error ? generation.modelId : [],
    ),
  );
  return [
    ...[...modelIds]
      .flatMap((id) => useModels.getState().modelsById[id] ?? [])
      .map((model) => createModelMenuItem(model, () => mergeAnswers(conversationId, comparisonMessage, model))),
    {
      label: "Another model…",
      icon: <Icon name="search" />,
      run: () => retryWithAnotherModel(conversationId, comparisonMessage, mergeAnswers),
    },
  ];
}
