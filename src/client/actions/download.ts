import { create } from "zustand";
import { runWithRetry } from "../api/error-reporting";
import { fetchFile } from "../api/fetch-file";
import { fetchJson } from "../api/http-client";
import { showToast } from "../core/toast-store";
import { shareFile, shareOrDownloadFile, startDownload, usesShareSheet } from "./share-or-download";

/**
 * Time (5 minutes) for which a fetched file is retained for the second tap that shares it. The file is then discarded
 * as stale.
 */
const READY_TIMEOUT_MS = 5 * 60_000;

export interface Download {
  href: string;
  /** Defaults to the file name in the response. */
  fileName?: string;
  /**
   * Set for a file that may not fit in memory. If the share sheet is not used, the browser streams the file to disk.
   */
  isLarge?: boolean;
}

/** Download state by key. A download continues when its link is unmounted. */
const useDownloads = create<Record<string, { receivedBytes: number; file?: File } | undefined>>(() => ({}));

const getDownloadKey = ({ href, fileName = "" }: Download) => `${href} ${fileName}`;

function releaseFile(key: string, file: File): void {
  if (useDownloads.getState()[key]?.file === file) useDownloads.setState({ [key]: undefined });
}

function shareFetchedFile(key: string, file: File): void {
  releaseFile(key, file);
  void shareOrDownloadFile(file);
}

async function runDownload(download: Download): Promise<void> {
  const { href, fileName, isLarge } = download;
  const key = getDownloadKey(download);
  const onProgress = (receivedBytes: number) => useDownloads.setState({ [key]: { receivedBytes } });
  let file: File;
  onProgress(0);
  try {
    if (isLarge && !usesShareSheet()) {
      // A native browser download reports no failure to the page, so check the connection and the session first.
      await fetchJson("/api/workspace");
      return startDownload(href, fileName);
    }
    file = await fetchFile(href, { fileName, onProgress });
  } finally {
    useDownloads.setState({ [key]: undefined });
  }
  if (!usesShareSheet()) return shareOrDownloadFile(file);
  await shareFile(file).catch(() => {
    // The tap's user activation expired during the fetch, so sharing requires a second tap.
    useDownloads.setState({ [key]: { receivedBytes: file.size, file } });
    setTimeout(releaseFile, READY_TIMEOUT_MS, key, file);
    showToast(`${file.name} is ready.`, { label: "Share", run: () => shareFetchedFile(key, file) });
  });
}

export const useDownloadState = (download: Download) =>
  useDownloads((downloads) => downloads[getDownloadKey(download)]);

/** Starts `download`, or shares its file if that has been fetched. Does nothing while it is in progress. */
export function requestDownload(download: Download): void {
  const key = getDownloadKey(download);
  const state = useDownloads.getState()[key];
  if (state?.file) shareFetchedFile(key, state.file);
  else if (!state) runWithRetry(`download ${download.fileName ?? "the file"}`, () => runDownload(download));
}
