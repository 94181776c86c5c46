import { getAttachmentUrl } from "@/client/api/resources/files";
import { getAttachmentKey } from "@/protocol/attachments";
import type { Attachment } from "@/protocol/files";
import { DownloadLink } from "../sharing/download-link";
import styles from "./attachments.module.css";
import { openImageSheet, FileLabel } from "./file-label";

/** Renders the image `file` with an explicit width and height, which prevents a layout shift when it loads. */
function AttachedImage({ file, maxSidePx }: { file: Attachment; maxSidePx: number }) {
  const { width, height } = file;
  const scale = width && height ? Math.min(1, maxSidePx / Math.max(width, height)) : 0;
  const sizeProps =
    width && height
      ? { width: Math.round(width * scale), height: Math.round(height * scale) }
      : { width: maxSidePx, height: maxSidePx, style: { aspectRatio: 1 } };
  return (
    <button type="button" className={styles.imageButton} onClick={() => openImageSheet(file)}>
      <img src={getAttachmentUrl(file)} alt={file.name} loading="lazy" decoding="async" {...sizeProps} />
    </button>
  );
}

export function MessageFiles({ files = [], isLarge = false }: { files: Attachment[] | undefined; isLarge?: boolean }) {
  if (files.length === 0) return null;
  return (
    <div className={styles.messageFiles}>
      {files.map((file) =>
        file.kind === "image" ? (
          <AttachedImage
            key={getAttachmentKey(file)}
            file={file}
            maxSidePx={isLarge ? 480 : files.length > 1 ? 132 : 260}
          />
        ) : (
          <DownloadLink
            key={getAttachmentKey(file)}
            href={getAttachmentUrl(file)}
            fileName={file.name}
            className={`inset row ${styles.chip}`}
          >
            <FileLabel file={file} />
          </DownloadLink>
        ),
      )}
    </div>
  );
}
