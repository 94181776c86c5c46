import { useEffect, useEffectEvent, useState, type ChangeEvent } from "react";
import { createPrefixedStorage } from "../storage/local-storage";

const storage = createPrefixedStorage("setting");

/**
 * Manages a text field that calls `saveValue` on blur. The input is persisted in localStorage under `name` until the
 * server has saved it.
 */
export function useAutosavedSetting(
  name: string,
  savedValue: string,
  saveValue: (draftValue: string) => Promise<boolean>,
) {
  const [draftValue, setDraftValue] = useState(() => storage.readAll()[name]);
  const [hasUnsavedDraft, setHasUnsavedDraft] = useState(draftValue !== undefined);
  const commitDraft = async () => {
    if (draftValue === undefined) return;
    const isSaved = await saveValue(draftValue);
    setHasUnsavedDraft(!isSaved);
    if (!isSaved || storage.readAll()[name] !== draftValue) return;
    storage.write(name, undefined);
    setDraftValue(undefined);
  };
  // Back navigation unmounts the field without a blur event, so commit on unmount too.
  const handleUnmount = useEffectEvent(() => hasUnsavedDraft || commitDraft());
  useEffect(() => () => void handleUnmount(), []);
  const onChange = ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => {
    storage.write(name, target.value);
    setDraftValue(target.value);
  };
  return {
    hasUnsavedDraft,
    commitDraft,
    fieldProps: { value: draftValue ?? savedValue, onChange, onBlur: () => void commitDraft() },
  };
}
