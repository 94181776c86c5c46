import type { ReactNode } from "react";
import { MAX_NAME_CHARACTERS } from "@/protocol/projects";
import { Button } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";

interface ItemSheetProps extends HostedSheetProps {
  itemLabel: string;
  name: string;
  onRename: (name: string) => void;
  /** If true, dismissing the sheet also calls `onSave`, so that an accidental tap does not discard the edits. */
  isDirty: boolean;
  onSave: () => void;
  onRemove: (() => void) | false;
  children: ReactNode;
}

/** Renders the editor sheet shared by presets and saved prompts. */
export function ItemSheet({
  itemLabel,
  name,
  onRename,
  isDirty,
  onSave,
  onRemove,
  children,
  open,
  onClose,
}: ItemSheetProps) {
  const createCloseHandler = (action: (() => void) | false) => () => {
    if (open && action) action();
    onClose();
  };
  return (
    <Sheet title={itemLabel} open={open} onClose={createCloseHandler(isDirty && onSave)}>
      <input
        aria-label="Name"
        placeholder="Name"
        dir="auto"
        className="inset field"
        maxLength={MAX_NAME_CHARACTERS}
        value={name}
        onChange={({ target }) => onRename(target.value)}
      />
      {children}
      <div className="row">
        {onRemove && <Button onClick={createCloseHandler(onRemove)}>Delete</Button>}
        <Button primary className="grow" onClick={createCloseHandler(onSave)}>
          Save {itemLabel.toLowerCase()}
        </Button>
      </div>
    </Sheet>
  );
}
