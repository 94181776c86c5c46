import { SegmentedControl } from "@/ui/segmented-control";
import { Button } from "@/ui/buttons";
import { useWorkspace } from "@/client/stores/workspace-store";
import { saveSettings } from "@/client/actions/workspace-actions";
import { InstructionsField } from "./instructions-field";
import { addNote, editNote } from "../editors/open-editors";
import { EditableItem, Section } from "@/ui/section";

const HISTORY_LIMIT_OPTIONS = [
  [16_000, "16k"],
  [32_000, "32k"],
  [64_000, "64k"],
  [200_000, "200k"],
  [10_000_000, "All"],
] as const;

const FILE_LIMIT_OPTIONS = [
  [64_000, "64k"],
  [200_000, "200k"],
  [500_000, "500k"],
  [10_000_000, "All"],
] as const;

/**
 * Renders the settings for the context sent with a prompt: instructions, memory, and the history and file token limits.
 */
export function ContextSections() {
  const { instructions, memory, historyCapTokens, fileCapTokens } = useWorkspace().settings;
  return (
    <>
      <Section title="Instructions">
        <InstructionsField
          name="instructions"
          label="Instructions for every conversation"
          placeholder="How every model should answer you"
          savedValue={instructions}
          onSave={(inputText) => saveSettings({ instructions: inputText })}
        />
      </Section>
      <Section title="Memory" note="Every model is sent these notes. A message can be saved here from its actions.">
        {memory.map((note) => (
          <EditableItem key={note.id} name={note.text} onClick={() => editNote(note)} />
        ))}
        <Button onClick={() => addNote()}>Add a note</Button>
      </Section>
      <Section
        title="History sent with a message"
        note="In tokens. Older messages give way to a summary. Files and pinned messages do not count."
      >
        <SegmentedControl
          label="History sent with a message"
          options={HISTORY_LIMIT_OPTIONS}
          value={historyCapTokens}
          onChange={(tokenLimit: number) => void saveSettings({ historyCapTokens: tokenLimit })}
        />
      </Section>
      <Section
        title="Files sent with a message"
        note="In tokens. Past this limit, the oldest files of a conversation are left out. Each is named first, and you can keep it."
      >
        <SegmentedControl
          label="Files sent with a message"
          options={FILE_LIMIT_OPTIONS}
          value={fileCapTokens}
          onChange={(tokenLimit: number) => void saveSettings({ fileCapTokens: tokenLimit })}
        />
      </Section>
    </>
  );
}
