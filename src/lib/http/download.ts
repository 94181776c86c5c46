import { openAsBlob } from "node:fs";
import type { ContextFile } from "../files/file-store";
import { AppError } from "../core/errors";

/**
 * Streams `source` as an attachment. `fileName` must not be user input, because it is written to a header unescaped.
 */
export function createDownloadResponse(
  fileName: string,
  contentType: string,
  source: AsyncIterable<string | Uint8Array>,
): Response {
  const chunkIterator = source[Symbol.asyncIterator]();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunkIterator.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
    cancel: () => void chunkIterator.return?.(),
  });
  return new Response(body, {
    headers: { "content-type": contentType, "content-disposition": `attachment; filename="${fileName}"` },
  });
}

/**
 * Serves an image inline, and any other file as an attachment whose name comes from the link's `download` attribute.
 */
export async function createFileResponse(
  { path, kind, mediaType, exclusionReason }: ContextFile,
  isCacheable: boolean,
): Promise<Response> {
  if (exclusionReason)
    throw new AppError("NOT_FOUND", "That file is missing from the server's disk. Restore it from a backup.");
  // The URL contains the content hash, so a cached response is never stale. Signing out clears the browser cache.
  const headers = new Headers({
    "content-type": mediaType,
    "cache-control": isCacheable ? "private, max-age=2592000, immutable" : "no-store",
  });
  if (kind !== "image") headers.set("content-disposition", "attachment");
  return new Response(await openAsBlob(path), { headers });
}
