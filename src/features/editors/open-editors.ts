import type { ConversationOptions } from "@/protocol/context";
import type { ModelDefinition } from "@/protocol/models";
import { pickModelOptions } from "@/protocol/options";
import { type Preset, type SavedPrompt, MAX_NOTE_CHARACTERS, type Settings } from "@/protocol/workspace";
import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";

const PresetSheet = createLazyComponent(() => import("./preset-sheet"));
const PromptSheet = createLazyComponent(() => import("./prompt-sheet"));
const NoteSheet = createLazyComponent(() => import("./note-sheet"));

export const editPreset = (preset: Preset) => showSheet(PresetSheet, { preset });
export const addPreset = (model: ModelDefinition, options: ConversationOptions = {}) =>
  editPreset({
    id: crypto.randomUUID(),
    name: "",
    modelId: model.id,
    options: pickModelOptions(options),
  });

export const editSavedPrompt = (prompt: SavedPrompt) => showSheet(PromptSheet, { prompt });
export const addSavedPrompt = (text = "") => editSavedPrompt({ id: crypto.randomUUID(), name: "", text });

export const editNote = (note: Settings["memory"][number]) => showSheet(NoteSheet, { note });
export const addNote = (text = "") => editNote({ id: crypto.randomUUID(), text: text.slice(0, MAX_NOTE_CHARACTERS) });
