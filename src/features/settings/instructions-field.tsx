import { MAX_INSTRUCTION_CHARACTERS } from "@/protocol/workspace";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { showToast } from "@/client/core/toast-store";
import { useAutosavedSetting } from "@/client/actions/use-autosaved-setting";

interface InstructionsFieldProps {
  name: string;
  label: string;
  placeholder: string;
  savedValue: string;
  onSave: (inputText: string) => Promise<boolean>;
}

export function InstructionsField({ name, label, placeholder, savedValue, onSave }: InstructionsFieldProps) {
  const { fieldProps, hasUnsavedDraft, commitDraft } = useAutosavedSetting(name, savedValue, async (inputText) => {
    const isSaved = await onSave(inputText);
    if (isSaved) showToast("Instructions saved.");
    return isSaved;
  });
  return (
    <>
      <textarea
        aria-label={label}
        placeholder={placeholder}
        dir="auto"
        rows={4}
        maxLength={MAX_INSTRUCTION_CHARACTERS}
        className="inset field"
        {...fieldProps}
      />
      {hasUnsavedDraft && (
        <Alert actions={<Button onClick={() => void commitDraft()}>Save</Button>}>
          These instructions are not saved yet.
        </Alert>
      )}
    </>
  );
}
