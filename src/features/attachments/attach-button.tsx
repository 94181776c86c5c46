import { useEffect, useRef, useState, type ChangeEvent, type ClipboardEvent } from "react";
import { usesVirtualKeyboard } from "@/ui/device";
import { Icon } from "@/ui/icon";
import type { MenuItem } from "@/ui/menu";
import { MenuButton } from "@/ui/menu-button";
import styles from "./attachments.module.css";
import { attachFiles } from "@/client/actions/attach-files";

// Pasted text with more characters than this is attached as a file, since it is too long to edit in the composer.
const MAX_INLINE_PASTE_CHARACTERS = 10_000;

export function attachClipboardContent(draftKey: string, event: ClipboardEvent): void {
  const text = event.clipboardData.getData("text/plain");
  // Spreadsheets and word processors put an image of the selection on the clipboard together with its text. Only the
  // text is pasted.
  const isRichText = text !== "" && event.clipboardData.types.includes("text/html");
  const files =
    text.length > MAX_INLINE_PASTE_CHARACTERS
      ? [new File([text], "Pasted text.txt")]
      : isRichText
        ? []
        : [...event.clipboardData.files];
  if (files.length === 0) return;
  event.preventDefault();
  attachFiles(draftKey, files);
}

/**
 * Attaches files dropped anywhere on the page to the draft `draftKey`. Returns true while files are dragged over the
 * page.
 */
function useFileDrop(draftKey: string): boolean {
  const [isDragOver, setIsDragOver] = useState(false);
  useEffect(() => {
    const abortController = new AbortController();
    const handleDragEvent = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setIsDragOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") attachFiles(draftKey, [...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, handleDragEvent, { signal: abortController.signal });
    return () => abortController.abort();
  }, [draftKey]);
  return isDragOver;
}

/** The composer's plus button. Its menu lists the attachment actions, then the result of `getExtraItems`. */
export function AttachButton({ draftKey, getExtraItems }: { draftKey: string; getExtraItems?: () => MenuItem[] }) {
  const fileInputRef = useRef<HTMLInputElement>(null);
  const cameraInputRef = useRef<HTMLInputElement>(null);
  const isDragOver = useFileDrop(draftKey);
  const handleFileSelection = ({ target }: ChangeEvent<HTMLInputElement>) => {
    attachFiles(draftKey, [...(target.files ?? [])]);
    target.value = "";
  };
  const getMenuItems = (): MenuItem[] => [
    { label: "Attach photos or files", icon: <Icon name="image" />, run: () => fileInputRef.current?.click() },
    ...(usesVirtualKeyboard()
      ? [{ label: "Take a photo", icon: <Icon name="camera" />, run: () => cameraInputRef.current?.click() }]
      : []),
    ...(getExtraItems?.() ?? []),
  ];
  return (
    <>
      <MenuButton icon="plus" label="Attach and options" className="raised" getItems={getMenuItems} />
      <input ref={fileInputRef} hidden type="file" multiple onChange={handleFileSelection} />
      <input
        ref={cameraInputRef}
        hidden
        type="file"
        accept="image/jpeg,image/png"
        capture="environment"
        onChange={handleFileSelection}
      />
      {isDragOver && <div className={`heading ${styles.dropOverlay}`}>Drop to attach</div>}
    </>
  );
}
