import { useState } from "react";
import type { Conversation } from "@/protocol/conversation";
import { formatBytes } from "@/protocol/format";
import { EXPORT_FORMATS, type ExportFormat } from "@/protocol/import-export";
import { SegmentedControl } from "@/ui/segmented-control";
import { shareOrDownloadFile, usesShareSheet } from "@/client/actions/share-or-download";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { getExportFileQuery } from "@/client/api/resources/import-export";
import { useApiQuery } from "@/client/sync/query-hooks";

const FORMAT_OPTIONS = [
  ["markdown", "Markdown"],
  ["json", "JSON"],
] as const;

const FORMAT_DESCRIPTIONS = {
  markdown: "The branch on screen, with each answer's model and cost.",
  json: "Every branch, with its costs. It can be imported again; photos and PDFs are only named.",
};

const toSafeFileName = (title: string) =>
  title
    .replace(/[\p{Cc}\\/:*?"<>|]+/gu, " ")
    .replace(/^[\s.]+/, "")
    .slice(0, 80)
    .toWellFormed()
    .trim() || "Conversation";

export default function ExportSheet({
  conversation: { id, title },
  ...sheetProps
}: { conversation: Conversation } & HostedSheetProps) {
  const [format, setFormat] = useState<ExportFormat>("markdown");
  const fileName = `${toSafeFileName(title)}.${EXPORT_FORMATS[format].extension}`;
  // Prefetches the export, because iOS opens the share sheet only during a tap's user activation.
  const { data, errorMessage, isFetching } = useApiQuery(getExportFileQuery(id, format, fileName));
  // During a request, `data` is the file of the previous format.
  const file = isFetching ? undefined : data;
  return (
    <Sheet title="Export conversation" {...sheetProps}>
      <SegmentedControl label="Format" options={FORMAT_OPTIONS} value={format} onChange={setFormat} />
      {errorMessage ? <Alert isLive>{errorMessage}</Alert> : <p className="note">{FORMAT_DESCRIPTIONS[format]}</p>}
      <Button primary disabled={!file} onClick={() => file && void shareOrDownloadFile(file).then(sheetProps.onClose)}>
        {usesShareSheet() ? "Share" : "Download"}
        {file && <span className="mono">{formatBytes(file.size)}</span>}
      </Button>
    </Sheet>
  );
}
