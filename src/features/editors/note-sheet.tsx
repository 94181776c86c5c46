import { useRef } from "react";
import { MAX_NOTE_CHARACTERS, type Settings } from "@/protocol/workspace";
import { Button } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { showToast } from "@/client/core/toast-store";
import { editNote } from "./open-editors";
import { hasListItem, removeItem, saveItem } from "@/client/actions/saved-lists";

export default function NoteSheet({ note, ...sheetProps }: { note: Settings["memory"][number] } & HostedSheetProps) {
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  const noteExists = hasListItem("memory", note.id);
  const saveNote = async (text: string) => {
    sheetProps.onClose();
    if (!text) return noteExists ? removeItem("memory", note.id) : undefined;
    if (await saveItem("memory", { ...note, text }, () => editNote({ ...note, text }))) showToast("Saved to memory.");
  };
  const getInputText = () => textareaRef.current?.value.trim() ?? "";
  // Saves changed text on dismissal, so that an accidental tap outside the sheet does not discard it.
  const handleClose = () =>
    getInputText() && getInputText() !== note.text.trim() ? void saveNote(getInputText()) : sheetProps.onClose();
  return (
    <Sheet
      title="A note for every conversation"
      initialFocusRef={textareaRef}
      open={sheetProps.open}
      onClose={handleClose}
    >
      <textarea
        ref={textareaRef}
        aria-label="Note"
        dir="auto"
        rows={6}
        maxLength={MAX_NOTE_CHARACTERS}
        className="inset field"
        defaultValue={note.text}
      />
      <div className="row">
        {noteExists && <Button onClick={() => void saveNote("")}>Delete note</Button>}
        <Button primary className="grow" onClick={() => void saveNote(getInputText())}>
          Save note
        </Button>
      </div>
    </Sheet>
  );
}
