import { showToast } from "../core/toast-store";

/** Returns whether this is the installed iOS app, which opens a download in a preview without back navigation. */
const isInstalledOnIos = () =>
  "standalone" in navigator && navigator.standalone === true && navigator.maxTouchPoints > 0;

export const usesShareSheet = () =>
  "share" in navigator && (matchMedia("(pointer: coarse)").matches || isInstalledOnIos());

/** Starts a native browser download of `href`. If `fileName` is empty, the response determines the name. */
export function startDownload(href: string, fileName = ""): void {
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
}

function downloadFile(file: File): void {
  const href = URL.createObjectURL(file);
  startDownload(href, file.name);
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

/**
 * Opens the share sheet for `file`. Also resolves if the user dismisses the sheet; rejects outside a tap's user
 * activation.
 */
export async function shareFile(file: File): Promise<void> {
  try {
    await navigator.share({ files: [file] });
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
  }
}

/**
 * Shares `file` through the share sheet on a phone, and downloads it elsewhere. Requires user activation. Never
 * rejects: a failure shows a toast or falls back to a download.
 */
export async function shareOrDownloadFile(file: File): Promise<void> {
  if (!usesShareSheet()) return downloadFile(file);
  try {
    await shareFile(file);
  } catch (error) {
    // Fall back to a download where possible, because Android can share only some media types.
    if (isInstalledOnIos()) showToast(`Could not share ${file.name} (${String(error)}). Try again.`);
    else downloadFile(file);
  }
}
