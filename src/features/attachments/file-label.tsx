import { getAttachmentUrl } from "@/client/api/resources/files";
import { formatBytes, formatTokens } from "@/protocol/format";
import type { Attachment } from "@/protocol/files";
import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";
import styles from "./attachments.module.css";

const ImageSheet = createLazyComponent(() => import("./image-sheet"));
export const openImageSheet = (file: Attachment) => showSheet(ImageSheet, { file });

export function FileLabel({ file }: { file: Attachment }) {
  return (
    <>
      {file.kind === "image" ? (
        <img src={getAttachmentUrl(file)} alt="" className={styles.thumbnail} />
      ) : (
        <span aria-hidden className={`inset ${styles.thumbnail}`}>
          {file.kind === "pdf" ? "pdf" : (/\.(\w{1,4})$/.exec(file.name)?.[1] ?? "txt")}
        </span>
      )}
      <span className="grow">
        <div className="truncate">{file.name}</div>
        <div className="mono small muted truncate">
          {file.kind === "image" ? formatBytes(file.bytes) : `~${formatTokens(file.tokens)} tokens`}
        </div>
      </span>
    </>
  );
}
