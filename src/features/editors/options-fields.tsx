import type { ConversationOptions } from "@/protocol/context";
import { formatTokens } from "@/protocol/format";
import { resolveEffort, getWindowTokens, type ModelDefinition } from "@/protocol/models";
import { MAX_INSTRUCTION_CHARACTERS } from "@/protocol/workspace";
import { SegmentedControl } from "@/ui/segmented-control";
import { Toggle } from "@/ui/buttons";
import styles from "./options-fields.module.css";

const MAX_TOKENS_OPTIONS = [1000, 4000, 16_000, 64_000, 128_000];
const EFFORT_LABELS: Record<string, string> = {
  none: "Off",
  on: "On",
  minimal: "Min",
  low: "Low",
  medium: "Med",
  high: "High",
  xhigh: "X",
  max: "Max",
};

/** Form fields for `options`. Renders only the options that `model` supports. */
export function OptionsFields({
  model,
  options,
  onChange,
}: {
  model: ModelDefinition | undefined;
  options: ConversationOptions;
  onChange: (options: ConversationOptions) => void;
}) {
  const applyChanges = (changes: ConversationOptions) => onChange({ ...options, ...changes });
  const effortLevels = model?.efforts ?? [];
  const maxTokensOptions = MAX_TOKENS_OPTIONS.filter(
    (tokenLimit) => model && tokenLimit <= Math.min(model.maxOutputTokens ?? Infinity, getWindowTokens(model) / 2),
  );
  const buildOptionsWithAuto = <Value,>(values: Value[], formatLabel: (value: Value) => string) => [
    [undefined, "Auto"] as const,
    ...values.map((value) => [value, formatLabel(value)] as const),
  ];

  return (
    <>
      <label className="stack">
        <span className="caption">Instructions</span>
        <textarea
          className="inset field"
          rows={3}
          dir="auto"
          placeholder="Added to those in Settings"
          maxLength={MAX_INSTRUCTION_CHARACTERS}
          value={options.instructions ?? ""}
          onChange={(event) => applyChanges({ instructions: event.target.value || undefined })}
        />
      </label>
      {effortLevels.length > 0 && (
        <>
          <span className="caption">Reasoning effort</span>
          <SegmentedControl
            label="Reasoning effort"
            options={buildOptionsWithAuto(effortLevels, (effort) => EFFORT_LABELS[effort] ?? effort)}
            value={resolveEffort({ efforts: effortLevels }, options.effort)}
            onChange={(effort) => applyChanges({ effort })}
          />
        </>
      )}
      {maxTokensOptions.length > 0 && (
        <>
          <span className="caption">Longest answer, in tokens</span>
          <SegmentedControl
            label="Longest answer"
            options={buildOptionsWithAuto(maxTokensOptions, formatTokens)}
            value={options.maxTokens}
            onChange={(maxTokens) => applyChanges({ maxTokens })}
          />
        </>
      )}
      {model?.metadata.parameters?.includes("temperature") && (
        <>
          <span className="caption">Temperature</span>
          <div className="row">
            <Toggle
              aria-label="Automatic temperature"
              isPressed={options.temperature === undefined}
              onChange={(isEnabled) => applyChanges({ temperature: isEnabled ? undefined : 1 })}
            >
              Auto
            </Toggle>
            <input
              type="range"
              aria-label="Temperature"
              min={0}
              max={2}
              step={0.1}
              data-base-ui-swipe-ignore
              data-unset={options.temperature === undefined || undefined}
              className={styles.slider}
              value={options.temperature ?? 1}
              onChange={(event) => applyChanges({ temperature: event.target.valueAsNumber })}
            />
            <span className="mono">{options.temperature?.toFixed(1) ?? "–.–"}</span>
          </div>
        </>
      )}
    </>
  );
}
