import { useRef } from "react";
import { isPlainEnter } from "./device";
import { Button } from "./buttons";
import { Sheet } from "./sheet";
import type { HostedSheetProps } from "./sheet-host";

interface NameSheetProps {
  title: string;
  label: string;
  action: string;
  name?: string;
  maxLength: number;
  onSave: (name: string) => void;
}

// Renders a sheet with one text input. Uses no `<form>`, which Safari would submit on the Enter that confirms an IME
// composition.
export default function NameSheet({
  title,
  label,
  action,
  name,
  maxLength,
  onSave,
  ...sheetProps
}: NameSheetProps & HostedSheetProps) {
  const inputRef = useRef<HTMLInputElement>(null);
  const saveName = () => {
    const newName = inputRef.current?.value.trim();
    if (sheetProps.open && newName && newName !== name) onSave(newName);
    sheetProps.onClose();
  };
  return (
    <Sheet title={title} initialFocusRef={inputRef} opensKeyboard {...sheetProps}>
      <input
        ref={inputRef}
        aria-label={label}
        placeholder={label}
        className="inset field"
        dir="auto"
        enterKeyHint="done"
        defaultValue={name}
        maxLength={maxLength}
        onFocus={(event) => event.target.select()}
        onKeyDown={(event) => {
          if (!isPlainEnter(event)) return;
          event.preventDefault();
          saveName();
        }}
      />
      <Button primary onClick={saveName}>
        {action}
      </Button>
    </Sheet>
  );
}
