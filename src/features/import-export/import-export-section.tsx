import { useRef, type ReactNode } from "react";
import { formatCount } from "@/protocol/format";
import { formatImportReport, type ImportState } from "@/protocol/import-export";
import { Alert, Meter } from "@/ui/indicators";
import { IconButton, Button } from "@/ui/buttons";
import { DownloadLink } from "../sharing/download-link";
import { Section } from "@/ui/section";
import styles from "./import-export.module.css";
import { useImportStore } from "@/client/stores/import-store";
import { cancelUpload, uploadImportFile } from "@/client/actions/upload-import-file";
import { FULL_EXPORT_URL, importQuery } from "@/client/api/resources/import-export";
import { useApiQuery } from "@/client/sync/query-hooks";

function ProgressBar({ label, fraction, children }: { label: string; fraction: number; children?: ReactNode }) {
  const percent = Math.floor(fraction * 100);
  return (
    <div className={`inset row mono ${styles.progress}`}>
      <span className="indicator active" />
      <span role="progressbar" aria-label={label} aria-valuenow={percent} className="row grow">
        {label}
        <Meter fraction={fraction} />
        {`${percent}%`}
      </span>
      {children}
    </div>
  );
}

function ImportResult({ state: { report, failure } }: { state: ImportState }) {
  const omittedErrorCount = report.faultCount - report.faults.length;
  return (
    <>
      {failure && <Alert isLive>{failure}</Alert>}
      {(!failure || report.messages > 0) && (
        <div role="status" className={`inset stack note ${styles.report}`}>
          {formatImportReport(report)}
          {report.faultCount > 0 && <b>{formatCount(report.faultCount, "problem")}</b>}
          {report.faults.length > 0 && (
            <ul tabIndex={0} aria-label="Problems">
              {[...report.faults, ...(omittedErrorCount > 0 ? [`And ${omittedErrorCount} more.`] : [])].map(
                (errorMessage, index) => (
                  <li key={index}>{errorMessage}</li>
                ),
              )}
            </ul>
          )}
        </div>
      )}
    </>
  );
}

export function ImportExportSection() {
  const fileInputRef = useRef<HTMLInputElement>(null);
  const { uploadProgress, errorMessage } = useImportStore();
  const state = useApiQuery(importQuery).data?.state;
  const isBusy = uploadProgress !== undefined || state?.status === "running";
  return (
    <Section
      title="Import and export"
      note="Import takes a zip or JSON file from ChatGPT, Claude or this app. Importing again adds only what is new."
    >
      <div className="row">
        <Button className="grow" disabled={isBusy} onClick={() => fileInputRef.current?.click()}>
          Import a file
        </Button>
        <DownloadLink href={FULL_EXPORT_URL} isLarge className="raised button grow">
          Export everything
        </DownloadLink>
      </div>
      <input
        ref={fileInputRef}
        hidden
        type="file"
        aria-label="Export to import"
        onChange={({ target }) => {
          if (target.files?.[0]) void uploadImportFile(target.files[0]);
          target.value = "";
        }}
      />
      {uploadProgress !== undefined ? (
        <ProgressBar label="Uploading" fraction={uploadProgress}>
          <IconButton icon="close" label="Cancel the upload" onClick={cancelUpload} />
        </ProgressBar>
      ) : errorMessage ? (
        <Alert isLive>{errorMessage}</Alert>
      ) : state?.status === "running" ? (
        <ProgressBar label="Importing" fraction={state.report.share} />
      ) : (
        state && <ImportResult state={state} />
      )}
    </Section>
  );
}
