import type { ComponentProps, MouseEvent } from "react";
import { formatBytes } from "@/protocol/format";
import { requestDownload, useDownloadState, type Download } from "@/client/actions/download";

/**
 * Replaces `<a download>`, which opens a preview without back navigation in the installed iOS app and fails silently
 * offline.
 */
export function DownloadLink({ href, fileName, isLarge, children, ...anchorProps }: Download & ComponentProps<"a">) {
  const download = { href, fileName, isLarge };
  const state = useDownloadState(download);
  const handleClick = (event: MouseEvent) => {
    event.preventDefault();
    requestDownload(download);
  };
  const status = state && (
    <span className="mono accent">{state.file ? "Share" : formatBytes(state.receivedBytes)}</span>
  );
  return (
    <a {...anchorProps} href={href} aria-busy={state !== undefined && !state.file} onClick={handleClick}>
      {/* `status` replaces a text label, so that a row of buttons still fits a narrow screen. */}
      {!(status && typeof children === "string") && children}
      {status}
    </a>
  );
}
