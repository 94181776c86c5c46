import { ROUTES } from "@/protocol/routes";
import { Button } from "@/ui/buttons";
import { navigate } from "@/client/routing/navigation";
import { openPicker } from "@/client/stores/model-picker-store";
import { openNewProjectSheet } from "../editors/open-new-project-sheet";
import { EditableItem, Section } from "@/ui/section";
import { useWorkspace } from "@/client/stores/workspace-store";
import { addPreset, addSavedPrompt, editPreset, editSavedPrompt } from "../editors/open-editors";

/** Renders the settings sections for projects, presets and saved prompts. */
export function LibrarySections() {
  const { projects, settings } = useWorkspace();
  return (
    <>
      <Section title="Projects" note="A project gives its conversations instructions, files and a model.">
        {projects.map(({ id, name }) => (
          <EditableItem key={id} name={name} onClick={() => navigate(ROUTES.project.build(id))} />
        ))}
        <Button onClick={() => openNewProjectSheet()}>New project</Button>
      </Section>
      <Section title="Presets" note="A model with instructions and options. Tap the rail to load one.">
        {settings.presets.map((preset) => (
          <EditableItem key={preset.id} name={preset.name} detail={preset.modelId} onClick={() => editPreset(preset)} />
        ))}
        <Button onClick={() => openPicker({ title: "The preset's model", onPick: addPreset })}>Add a preset</Button>
      </Section>
      <Section title="Saved prompts" note="Type / in the composer to use one.">
        {settings.prompts.map((prompt) => (
          <EditableItem
            key={prompt.id}
            name={prompt.name}
            detail={prompt.text.slice(0, 200)}
            onClick={() => editSavedPrompt(prompt)}
          />
        ))}
        <Button onClick={() => addSavedPrompt()}>Add a prompt</Button>
      </Section>
    </>
  );
}
