import { createHash, randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

export const PART_SUFFIX = ".part";

export type ByteChunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A fully written file with a temporary name. Disposal deletes the file unless it has been renamed. */
export interface PartFile extends AsyncDisposable {
  path: string;
  sha256: string;
  byteCount: number;
}

/** Streams `chunks` to a new file in `directory` and flushes it, holding one chunk in memory at a time. */
export async function writePartFile(directory: string, chunks: ByteChunks): Promise<PartFile> {
  const path = join(directory, randomUUID() + PART_SUFFIX);
  const removeFile = () => rm(path, { force: true });
  const hash = createHash("sha256");
  let byteCount = 0;
  async function* measureChunks() {
    for await (const chunk of chunks) {
      hash.update(chunk);
      byteCount += chunk.length;
      yield chunk;
    }
  }
  try {
    await writeFile(path, measureChunks(), { flush: true });
  } catch (error) {
    await removeFile();
    throw error;
  }
  return { path, sha256: hash.digest("hex"), byteCount, [Symbol.asyncDispose]: removeFile };
}
