import { getAttachmentKey, mergeAttachments } from "@/protocol/attachments";
import type { ErrorDetails } from "@/protocol/errors";
import { MAX_IMAGE_SIDE_PX, type Attachment } from "@/protocol/files";
import { getDraft } from "../stores/draft-store";
import { ApiError, isAuthenticationError } from "../api/http-client";
import { isTemporary } from "./temporary-conversation";
import { releaseRemovedUploads } from "../api/upload-leases";
import { findUpload, updateUpload, type QueuedFile } from "../stores/upload-store";
import { setDraftFiles } from "./draft-files";

const DOWNSCALE_THRESHOLD_BYTES = 1_000_000;

/** `queuedAt` by attachment key. Files stay in selection order, since a prompt may say "the second file". */
const queuedAtByAttachmentKey = new Map<string, number>();

/**
 * Downscales `imageFile` to a JPEG, only to save cellular bandwidth. The server does not trust the result and
 * downscales it again.
 */
async function downscaleImage(imageFile: File): Promise<Blob> {
  const bitmap = await createImageBitmap(imageFile);
  const scale = Math.min(1, MAX_IMAGE_SIDE_PX / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.round(bitmap.width * scale), Math.round(bitmap.height * scale));
  const context = canvas.getContext("2d");
  if (!context) return imageFile;
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
}

function addToDraft({ draftKey, queuedAt }: QueuedFile, attachment: Attachment): void {
  queuedAtByAttachmentKey.set(getAttachmentKey(attachment), queuedAt);
  const getQueuedAt = (file: Attachment) => queuedAtByAttachmentKey.get(getAttachmentKey(file)) ?? 0;
  const files = mergeAttachments(getDraft(draftKey).files ?? [], [attachment]);
  setDraftFiles(
    draftKey,
    files.sort((a, b) => getQueuedAt(a) - getQueuedAt(b)),
  );
}

/**
 * Makes one attempt, and offers the user a retry if it fails with a retryable error. Uses XMLHttpRequest, since `fetch`
 * reports no upload progress.
 */
async function attemptUpload(
  queuedFile: QueuedFile,
  signal: AbortSignal,
  reject: (error: ApiError) => void,
): Promise<void> {
  const { id, draftKey, name, file } = queuedFile;
  updateUpload(id, { progress: 0, error: undefined, retry: undefined });
  const isLargeJpeg = file.type === "image/jpeg" && file.size > DOWNSCALE_THRESHOLD_BYTES;
  const body = isLargeJpeg ? await downscaleImage(file).catch(() => file) : file;
  if (signal.aborted) return;

  const setRetryableError = (message: string) =>
    updateUpload(id, { error: message, retry: () => void attemptUpload(queuedFile, signal, reject) });
  const handleNetworkError = () => setRetryableError(`${name} did not reach the server.`);
  const request = new XMLHttpRequest();
  signal.addEventListener("abort", () => {
    request.abort();
    // Releases the lease `id`, because the server may have stored a file whose response was lost. `signal` also aborts
    // after a successful upload, whose lease is retained because the file is in the draft.
    releaseRemovedUploads([{ holdId: id }], getDraft(draftKey).files ?? []);
  });
  request.open("POST", "/api/files");
  request.setRequestHeader("x-file-name", encodeURIComponent(name));
  request.setRequestHeader("x-hold-id", id);
  if (isTemporary(draftKey)) request.setRequestHeader("x-temporary", "1");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => updateUpload(id, { progress: total ? loaded / total : 0 });
  request.onerror = handleNetworkError;
  request.onload = () => {
    const responseBody: (Attachment & { error?: ErrorDetails }) | null = request.response;
    if (!responseBody) return handleNetworkError();
    if (responseBody.error && (responseBody.error.retryable || isAuthenticationError(responseBody.error)))
      return setRetryableError(responseBody.error.message);
    if (responseBody.error) return reject(new ApiError(responseBody.error, true));
    addToDraft(queuedFile, { ...responseBody, holdId: id });
    findUpload(id)?.cancel();
  };
  request.send(body);
}

/**
 * Uploads `queuedFile` and adds it to its draft. Resolves when the upload is removed, which aborts `signal`. Rejects if
 * the server rejects the file.
 */
export const uploadFile = (queuedFile: QueuedFile, signal: AbortSignal) =>
  new Promise((resolve, reject) => {
    signal.addEventListener("abort", resolve);
    attemptUpload(queuedFile, signal, reject).catch(reject);
  });
