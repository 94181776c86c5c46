import { readChunks } from "./http-client";

/** Idle timeout of 60 seconds, because an export can be slow to produce its first bytes. */
const IDLE_TIMEOUT_MS = 60_000;
/** Buffered chunks are moved into a Blob every 8 MB, because the browser can store a Blob outside the page's memory. */
const BLOB_PART_BYTES = 8_000_000;

interface FetchFileOptions {
  /** Defaults to the name in the response's Content-Disposition header. */
  fileName?: string;
  signal?: AbortSignal;
  onProgress?: (receivedBytes: number) => void;
}

export async function fetchFile(path: string, { fileName, signal, onProgress }: FetchFileOptions): Promise<File> {
  const blobs: Blob[] = [];
  const chunks: BlobPart[] = [];
  let receivedBytes = 0;
  const headers = await readChunks(path, { signal, timeoutMs: IDLE_TIMEOUT_MS }, (chunk) => {
    chunks.push(chunk);
    receivedBytes += chunk.length;
    if (receivedBytes >= (blobs.length + 1) * BLOB_PART_BYTES) blobs.push(new Blob(chunks.splice(0)));
    onProgress?.(receivedBytes);
  });
  const name = fileName ?? /filename="([^"]+)"/.exec(headers.get("content-disposition") ?? "")?.[1] ?? "download";
  return new File([...blobs, ...chunks], name, { type: headers.get("content-type")?.split(";")[0] });
}
