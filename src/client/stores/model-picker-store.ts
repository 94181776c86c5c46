import { create } from "zustand";
import type { ModelDefinition } from "@/protocol/models";
import type { Preset } from "@/protocol/workspace";

interface PickerRequest {
  /** Heading that states what the model is selected for. */
  title: string;
  currentId?: string | null;
  onPick: (model: ModelDefinition) => void;
  /** If set, the picker also lists the presets. */
  onPreset?: (preset: Preset) => void;
}

/**
 * Model picker state. `request` is retained after `open` becomes false, so that the sheet has content during its
 * closing animation.
 */
export const usePicker = create<{ open: boolean; request: PickerRequest | null }>(() => ({
  open: false,
  request: null,
}));

export const openPicker = (request: PickerRequest) => usePicker.setState({ open: true, request });
export const closePicker = () => usePicker.setState({ open: false });
