import { getShortModelName } from "@/protocol/models";
import { IconButton, Button } from "@/ui/buttons";
import { useModel } from "@/client/stores/model-store";
import { openPicker } from "@/client/stores/model-picker-store";
import { LabeledRow } from "@/ui/section";

export function ModelSetting({
  name,
  placeholder,
  modelId,
  onChange,
}: {
  name: string;
  placeholder: string;
  modelId: string | null;
  onChange: (modelId: string | null) => void;
}) {
  const model = useModel(modelId);
  const displayName = model ? getShortModelName(model) : (modelId ?? placeholder);
  return (
    <LabeledRow name={name}>
      <Button
        aria-label={`${name}: ${displayName}`}
        onClick={() => openPicker({ title: name, currentId: modelId, onPick: ({ id }) => onChange(id) })}
      >
        <span className="truncate">{displayName}</span>
      </Button>
      {modelId && <IconButton icon="close" label={`Clear ${name.toLowerCase()}`} onClick={() => onChange(null)} />}
    </LabeledRow>
  );
}
