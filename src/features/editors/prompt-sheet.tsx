import { useState } from "react";
import { deriveTitleFromPrompt } from "@/protocol/conversation";
import { MAX_INSTRUCTION_CHARACTERS, type SavedPrompt } from "@/protocol/workspace";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { hasListItem, removeItem, saveItem } from "@/client/actions/saved-lists";
import { editSavedPrompt } from "./open-editors";
import { ItemSheet } from "./item-sheet";

export default function PromptSheet({
  prompt: initialPrompt,
  ...sheetProps
}: { prompt: SavedPrompt } & HostedSheetProps) {
  const [prompt, setPrompt] = useState(initialPrompt);
  const savePrompt = () => {
    const name = prompt.name.trim().replace(/^\/+/, "");
    if (name || prompt.text.trim())
      void saveItem("prompts", { ...prompt, name: name || deriveTitleFromPrompt(prompt.text) }, () =>
        editSavedPrompt(prompt),
      );
  };
  return (
    <ItemSheet
      itemLabel="Prompt"
      name={prompt.name}
      onRename={(name) => setPrompt({ ...prompt, name })}
      isDirty={prompt !== initialPrompt}
      onSave={savePrompt}
      onRemove={hasListItem("prompts", prompt.id) && (() => void removeItem("prompts", prompt.id))}
      {...sheetProps}
    >
      <textarea
        aria-label="Prompt text"
        placeholder="What it puts in the composer"
        dir="auto"
        rows={6}
        className="inset field"
        maxLength={MAX_INSTRUCTION_CHARACTERS}
        value={prompt.text}
        onChange={({ target }) => setPrompt({ ...prompt, text: target.value })}
      />
    </ItemSheet>
  );
}
