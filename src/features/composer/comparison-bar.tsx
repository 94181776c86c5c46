import { useState, type ComponentProps } from "react";
import { MAX_COMPARED_MODELS } from "@/protocol/conversation";
import { useIsShort, useIsWide } from "@/ui/device";
import { Icon } from "@/ui/icon";
import { Menu } from "@/ui/menu-button";
import { NEW_CONVERSATION_KEY } from "@/client/stores/draft-store";
import { ModelSelectButton } from "./model-bar";
import { addComparedModel, setComparedModels, useComparisonCleanup } from "@/client/actions/compared-models";
import { useUsedTokens } from "@/client/actions/use-used-tokens";
import type { SelectedModel } from "@/client/stores/next-request";
import { openPicker } from "@/client/stores/model-picker-store";
import { useConnection } from "@/client/stores/connection-store";
import { getComparedMessages, isMessageRunning } from "@/client/stores/loaded-conversation";
import { useActivePath } from "@/client/stores/conversation-selectors";
import styles from "./comparison-bar.module.css";

type ComparedModelButtonProps = Omit<ComponentProps<typeof ModelSelectButton>, "usedTokens"> & {
  conversationId: string | null;
  index: number;
};

function ComparedModelButton({ conversationId, index, ...buttonProps }: ComparedModelButtonProps) {
  return (
    <ModelSelectButton
      {...buttonProps}
      usedTokens={useUsedTokens(conversationId, buttonProps.selectedModel?.definition, index)}
    />
  );
}

/** Renders one button for each of the two to four compared models. The next prompt is sent to all of `models`. */
export default function ComparisonBar({
  conversationId,
  models,
}: {
  conversationId: string | null;
  models: SelectedModel[];
}) {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const modelIds = models.map(({ id }) => id);
  const { isOffline } = useConnection();
  const generatingModelIds = getComparedMessages(useActivePath(conversationId).at(-1))
    .filter(isMessageRunning)
    .map(({ generation }) => generation?.modelId);
  const [openMenu, setOpenMenu] = useState<{ anchor: HTMLElement; index: number }>();
  const isWideScreen = useIsWide();
  const isShortScreen = useIsShort();

  useComparisonCleanup(draftKey);

  const buildMenuItems = (index: number) =>
    [
      {
        label: "Swap this model",
        icon: <Icon name="refresh" />,
        run: () =>
          openPicker({
            title: "Pick a model",
            currentId: modelIds[index],
            onPick: ({ id }) => setComparedModels(draftKey, modelIds.with(index, id)),
          }),
      },
      modelIds.length < MAX_COMPARED_MODELS && {
        label: "Add a model",
        icon: <Icon name="plus" />,
        run: () => addComparedModel(conversationId),
      },
      {
        label: "Eject",
        icon: <Icon name="close" />,
        run: () => setComparedModels(draftKey, modelIds.toSpliced(index, 1)),
      },
      modelIds.length > 2 && {
        label: "Keep only this one",
        icon: <Icon name="check" />,
        run: () => setComparedModels(draftKey, modelIds.slice(index, index + 1)),
      },
    ].filter((item) => item !== false);

  return (
    <div
      role="group"
      aria-label="Compared models"

      data-compact={(isShortScreen && !isWideScreen) || undefined}
      className={styles.comparisonBar}
    >
      {models.map((model, index) => (
        <ComparedModelButton
          key={index}
          conversationId={conversationId}
          index={index}
          selectedModel={model}
          isGenerating={!isOffline && generatingModelIds.includes(model.id)}
          showsName={!isWideScreen}
          aria-haspopup="menu"
          aria-expanded={openMenu?.index === index}
          onClick={({ currentTarget: anchor }) => setOpenMenu(openMenu ? undefined : { anchor, index })}
        />
      ))}
      {openMenu && (
        <Menu
          anchor={openMenu.anchor}
          label="Cartridge"
          items={buildMenuItems(openMenu.index)}
          onClose={() => setOpenMenu(undefined)}
        />
      )}
    </div>
  );
}
