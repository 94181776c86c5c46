import { useEffect, useState } from "react";
import { IconButton, Button } from "@/ui/buttons";
import { showToast } from "@/client/core/toast-store";

const CONFIRMATION_DURATION_MS = 1500;

/**
 * Renders a button that copies `text` to the clipboard. If `showsLabel` is true, shows `label` instead of an icon, for
 * greater prominence.
 */
export function CopyButton({ text, label, showsLabel = false }: { text: string; label: string; showsLabel?: boolean }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    if (!isCopied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_DURATION_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);

  // Must not await anything before `writeText`: iOS allows a clipboard write only during the tap's user activation.
  const copyText = () =>
    navigator.clipboard.writeText(text).then(
      () => setCopied(true),
      () => showToast("The browser blocked copying. Select the text instead."),
    );
  if (showsLabel) return <Button onClick={() => void copyText()}>{isCopied ? "Copied" : label}</Button>;
  return (
    <IconButton
      icon={isCopied ? "check" : "copy"}
      label={isCopied ? "Copied" : label}
      onClick={() => void copyText()}
    />
  );
}
