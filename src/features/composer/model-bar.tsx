import { useState, type ComponentProps } from "react";
import { formatPrices, formatTokens, formatUsd } from "@/protocol/format";
import { getShortModelName, getWindowTokens, type ModelDefinition } from "@/protocol/models";
import { estimateCostUsd } from "@/protocol/prices";
import { Meter } from "@/ui/indicators";
import { openContextSheet } from "../options/open-sheets";
import { useUsedTokens } from "@/client/actions/use-used-tokens";
import { ModelCard } from "../models/model-card";
import styles from "./model-bar.module.css";
import { openConversationModelPicker } from "@/client/actions/model-selection";
import type { SelectedModel } from "@/client/stores/next-request";

const COST_DISPLAY_THRESHOLD_USD = 0.03;

/**
 * Formats the estimated input cost of `promptTokens` if it exceeds `COST_DISPLAY_THRESHOLD_USD`, and otherwise the
 * prices of `model`.
 */
function formatPriceLabel(model: ModelDefinition, promptTokens: number): string {
  const inputCostUsd = estimateCostUsd(model.pricing, { promptTokens }, new Date()) ?? 0;
  return inputCostUsd > COST_DISPLAY_THRESHOLD_USD ? `~${formatUsd(inputCostUsd)} to send` : formatPrices(model, "/M");
}

function SelectedModelCard({
  id,
  definition: model,
  isUnavailable,
  usedTokens,
  showsName,
  className,
}: Partial<SelectedModel> & { usedTokens: number; showsName?: boolean; className?: string }) {
  if (!id) return <span className={`row mono ${styles.placeholder}`}>Pick a model</span>;
  return (
    <ModelCard
      providerName={model?.provider ?? model?.name ?? id}
      id={showsName && model ? getShortModelName(model) : id}
      className={className}
    >
      {model ? (
        <>
          <Meter fraction={usedTokens / getWindowTokens(model)} />
          <span
            data-context-window
            className="muted"
          >{`${formatTokens(usedTokens)} / ${formatTokens(getWindowTokens(model))}`}</span>
          <span className="cost">{formatPriceLabel(model, usedTokens)}</span>
        </>
      ) : (
        <span className="muted">{isUnavailable ? "Unavailable · pick another model" : "…"}</span>
      )}
    </ModelCard>
  );
}

/**
 * Button that displays `selectedModel`, animates a change of model, and shows an activity indicator while
 * `isGenerating`.
 */
export function ModelSelectButton({
  selectedModel,
  usedTokens,
  isGenerating,
  showsName,
  ...buttonProps
}: {
  selectedModel: SelectedModel | undefined;
  usedTokens: number;
  isGenerating: boolean;
  /** Displays the model's short name instead of its id, for layouts that are too narrow for the id. */
  showsName?: boolean;
} & ComponentProps<"button">) {
  const [modelTransition, setModelTransition] = useState<{
    currentModel?: SelectedModel;
    previousModel?: SelectedModel;
  }>({
    currentModel: selectedModel,
  });
  if (modelTransition.currentModel?.id !== selectedModel?.id)
    setModelTransition({ currentModel: selectedModel, previousModel: modelTransition.currentModel });
  return (
    <button
      type="button"
      className={`inset ${styles.selectButton} ${isGenerating ? styles.generating : ""}`}
      {...buttonProps}
    >
      <span className="visually-hidden">Model: </span>
      {isGenerating && <span className={styles.activityIndicator} />}
      <span key={selectedModel?.id} className={styles.cardContainer}>
        {modelTransition.previousModel?.id && (
          <span
            aria-hidden
            className={styles.exiting}
            onAnimationEnd={() => setTimeout(() => setModelTransition(({ currentModel }) => ({ currentModel })), 300)}
          >
            <SelectedModelCard {...modelTransition.previousModel} usedTokens={usedTokens} />
          </span>
        )}
        <SelectedModelCard
          {...selectedModel}
          {...{ usedTokens, showsName }}
          className={modelTransition.previousModel && styles.entering}
        />
      </span>
      <span className={styles.statusIndicator} />
    </button>
  );
}

export function ModelBar({
  conversationId,
  selectedModel,
  isGenerating,
}: {
  conversationId: string | null;
  selectedModel: SelectedModel | undefined;
  isGenerating: boolean;
}) {
  const usedTokens = useUsedTokens(conversationId, selectedModel?.definition);
  return (
    <div className={styles.container}>
      <ModelSelectButton
        {...{ selectedModel, usedTokens, isGenerating }}
        aria-haspopup="dialog"
        onClick={() => openConversationModelPicker(conversationId)}
      />
      {/* This button is below the minimum touch target size, so the conversation menu offers the same action. */}
      {selectedModel?.definition && (
        <button
          type="button"
          aria-label="What the model will see"
          data-small-target
          className={styles.contextButton}
          onClick={() => openContextSheet(conversationId)}
        />
      )}
    </div>
  );
}
