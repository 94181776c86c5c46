import { Children, type ReactNode } from "react";
import { getAttachmentKey } from "@/protocol/attachments";
import type { Attachment } from "@/protocol/files";
import { IconButton } from "@/ui/buttons";
import styles from "./attachments.module.css";
import { openImageSheet, FileLabel } from "./file-label";
import { Meter } from "@/ui/indicators";
import type { Upload } from "@/client/stores/upload-store";

/** Lists the unsent `files`, each with a remove button. `children` are appended as further list items. */
export function AttachmentList({
  files,
  onChange,
  children,
}: {
  files: Attachment[];
  onChange: (files: Attachment[]) => void;
  children?: ReactNode;
}) {
  const itemCount = files.length + Children.count(children);
  if (itemCount === 0) return null;
  return (
    <ul aria-label="Attachments" data-scroll-x className={`row ${styles.attachmentList}`}>
      {itemCount > 2 && (
        <li className="caption" style={{ flex: "none" }}>
          {itemCount} files
        </li>
      )}
      {files.map((file) => (
        <li key={getAttachmentKey(file)} className={`raised row ${styles.chip}`}>
          {file.kind === "image" ? (
            <button type="button" className={`row grow ${styles.preview}`} onClick={() => openImageSheet(file)}>
              <FileLabel file={file} />
            </button>
          ) : (
            <FileLabel file={file} />
          )}
          <IconButton
            icon="close"
            label={`Remove ${file.name}`}
            onClick={() => onChange(files.filter((candidate) => candidate !== file))}
          />
        </li>
      ))}
      {children}
    </ul>
  );
}

/** Item of an `AttachmentList` that shows the progress of `upload`. */
export function UploadChip({ upload: { name, progress, cancel } }: { upload: Upload }) {
  return (
    <li className={`inset row ${styles.chip}`}>
      <span className="grow">
        <div className="truncate">{name}</div>
        <div className="row mono small accent">
          <Meter fraction={progress} />
          {progress < 1 ? `${Math.round(progress * 100)}%` : "reading"}
        </div>
      </span>
      <IconButton icon="close" label={`Cancel ${name}`} onClick={cancel} />
    </li>
  );
}
