import { useState } from "react";
import { getShortModelName } from "@/protocol/models";
import { MAX_NAME_CHARACTERS } from "@/protocol/projects";
import type { Preset } from "@/protocol/workspace";
import { Button } from "@/ui/buttons";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { OptionsFields } from "./options-fields";
import { useModel } from "@/client/stores/model-store";
import { openPicker } from "@/client/stores/model-picker-store";
import { hasListItem, removeItem, saveItem } from "@/client/actions/saved-lists";
import { LabeledRow } from "@/ui/section";
import { editPreset } from "./open-editors";
import { ItemSheet } from "./item-sheet";

export default function PresetSheet({ preset: initialPreset, ...sheetProps }: { preset: Preset } & HostedSheetProps) {
  const [preset, setPreset] = useState(initialPreset);
  const model = useModel(preset.modelId);
  const modelName = model ? getShortModelName(model) : preset.modelId;
  const savePreset = (changes: Partial<Preset> = {}) => {
    const namedPreset = { ...preset, name: preset.name.trim() || modelName.slice(0, MAX_NAME_CHARACTERS), ...changes };
    void saveItem("presets", namedPreset, () => editPreset(namedPreset));
    return namedPreset;
  };
  const changeModel = () => {
    savePreset();
    sheetProps.onClose();
    openPicker({
      title: "The preset's model",
      currentId: preset.modelId,
      onPick: ({ id }) => editPreset(savePreset({ modelId: id })),
    });
  };
  return (
    <ItemSheet
      itemLabel="Preset"
      name={preset.name}
      onRename={(name) => setPreset({ ...preset, name })}
      isDirty={preset !== initialPreset}
      onSave={savePreset}
      onRemove={hasListItem("presets", preset.id) && (() => void removeItem("presets", preset.id))}
      {...sheetProps}
    >
      <LabeledRow name="Model">
        <Button aria-label={`Model of the preset: ${modelName}`} onClick={changeModel}>
          <span className="truncate">{modelName}</span>
        </Button>
      </LabeledRow>
      <OptionsFields model={model} options={preset.options} onChange={(options) => setPreset({ ...preset, options })} />
    </ItemSheet>
  );
}
