import { Button } from "@/ui/buttons";
import { closePicker, usePicker } from "@/client/stores/model-picker-store";
import { useWorkspace } from "@/client/stores/workspace-store";

/** Renders the preset buttons in the model picker. Renders nothing unless the picker request has `onPreset`. */
export function PresetButtons({ className }: { className?: string }) {
  const { presets } = useWorkspace().settings;
  const onPreset = usePicker(({ request }) => request?.onPreset);
  if (!onPreset || presets.length === 0) return null;
  return (
    <div role="group" aria-label="Presets" className={`row ${className}`} data-base-ui-swipe-ignore="x">
      <span aria-hidden className="caption" style={{ flex: "none" }}>
        Presets
      </span>
      {presets.map((preset) => (
        <Button
          key={preset.id}
          onClick={() => {
            closePicker();
            onPreset(preset);
          }}
        >
          <bdi>{preset.name}</bdi>
        </Button>
      ))}
    </div>
  );
}
