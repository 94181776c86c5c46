import { getAttachmentUrl } from "@/client/api/resources/files";
import type { Attachment } from "@/protocol/files";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { ZoomableImage } from "@/ui/zoomable-image";
import { DownloadLink } from "../sharing/download-link";

export default function ImageSheet({ file, ...sheetProps }: { file: Attachment } & HostedSheetProps) {
  return (
    <Sheet title={file.name} isExtraWide {...sheetProps}>
      <ZoomableImage src={getAttachmentUrl(file)} alt={file.name} />
      <DownloadLink role="button" href={getAttachmentUrl(file)} fileName={file.name} className="raised button">
        Save
      </DownloadLink>
    </Sheet>
  );
}
