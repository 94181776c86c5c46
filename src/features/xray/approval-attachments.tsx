import { formatBytes } from "@/protocol/format";
import { PREVIEWED_MEDIA_TYPES, type PendingRequestAttachment } from "@/protocol/approvals";
import { getApprovalAttachmentUrl } from "@/client/api/resources/approvals";
import { DownloadLink } from "../sharing/download-link";
import styles from "./xray.module.css";

/**
 * Renders the attachments of a request awaiting approval. A `reference` is shown as text and never loaded, because the
 * agent controls its URL.
 */
export function ApprovalAttachments({
  approvalId,
  attachments,
}: {
  approvalId: string;
  attachments: PendingRequestAttachment[];
}) {
  return attachments.map(({ kind, name, mediaType, isEarlier, byteCount, reference }, index) => {
    const url = getApprovalAttachmentUrl(approvalId, index);
    const details = [name, mediaType, byteCount === undefined ? reference : formatBytes(byteCount)];
    const hasPreview = byteCount !== undefined && PREVIEWED_MEDIA_TYPES.includes(mediaType);
    // The file name is generated here, so that an agent cannot choose an executable extension.
    const extension = mediaType === "application/pdf" ? "pdf" : "bin";
    return (
      <figure key={index} className={`stack ${styles.attachment}`}>
        <figcaption className="caption">
          {isEarlier ? "Earlier" : "Attached"} {kind}
        </figcaption>
        {hasPreview && <img src={url} alt={name || `Image ${index + 1}`} loading="lazy" className="inset" />}
        <p className="mono small muted">{details.filter(Boolean).join(" · ")}</p>
        {byteCount !== undefined && !hasPreview && (
          <DownloadLink href={url} fileName={`attachment-${index + 1}.${extension}`} className="raised button">
            Download
          </DownloadLink>
        )}
      </figure>
    );
  });
}
