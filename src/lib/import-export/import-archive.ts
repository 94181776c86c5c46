import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { fileTypeFromBuffer } from "file-type";
import { openPromise as openZip } from "yauzl";
import { IMPORT_TOO_LARGE_MESSAGE, MAX_IMPORT_BYTES } from "@/protocol/import-export";
import { getErrorCode, isAppError, AppError } from "../core/errors";

const MAX_ENTRY_COUNT = 200_000;
const MAX_UNCOMPRESSED_BYTES = 2 * MAX_IMPORT_BYTES;
const TYPE_DETECTION_BYTES = 4100;
// Matches the `__MACOSX/` and `._*` metadata files that macOS adds to zips and drives.
const MACOS_METADATA_PATTERN = /(^|\/)(__MACOSX\/|\._)/;

export interface ArchiveEntry {
  /** The base name. The directory is ignored, because a re-zipped export has an extra top-level directory. */
  name: string;
  sizeBytes: number;
  open(): Promise<Readable>;
}

/** The files of an export, which may be a zip, a directory or a single JSON file. */
export interface ImportArchive {
  entries: ArchiveEntry[];
  isSingleFile?: boolean;
  close?(): void;
}

export const createUnsupportedImportError = (reason: string, cause?: unknown) =>
  new AppError("UNSUPPORTED_FILE", reason, { cause });
const createEntryLimitError = () =>
  new AppError(
    "TOO_LARGE",
    `That holds over the limit of ${MAX_ENTRY_COUNT.toLocaleString("en")} files for an import.`,
  );

const createFileEntry = (path: string, sizeBytes: number): ArchiveEntry => ({
  name: basename(path),
  sizeBytes,
  open: async () => createReadStream(path),
});

async function readZip(path: string): Promise<ImportArchive> {
  const zip = await openZip(path, { autoClose: false });
  try {
    if (zip.entryCount > MAX_ENTRY_COUNT) throw createEntryLimitError();
    const entries: ArchiveEntry[] = [];
    for await (const entry of zip.eachEntry()) {
      if (entry.isEncrypted())
        throw createUnsupportedImportError(
          "That zip is protected by a password. Unzip it, and zip it again without one.",
        );
      if (entry.fileName.endsWith("/") || MACOS_METADATA_PATTERN.test(entry.fileName)) continue;
      entries.push({
        name: basename(entry.fileName),
        sizeBytes: entry.uncompressedSize,
        open: () => zip.openReadStreamPromise(entry),
      });
    }
    if (entries.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0) > MAX_UNCOMPRESSED_BYTES)
      throw new AppError("TOO_LARGE", "That zip unpacks to over the limit of 20 GB for an import.");
    return { entries, close: () => zip.close() };
  } catch (error) {
    zip.close();
    throw error;
  }
}

async function readDirectory(rootDirectory: string): Promise<ImportArchive> {
  const entries: ArchiveEntry[] = [];
  const directoryQueue = [rootDirectory];
  for (const directory of directoryQueue) {
    for (const entry of await readdir(directory, { withFileTypes: true })) {
      const path = join(directory, entry.name);
      if (entry.isDirectory()) directoryQueue.push(path);
      else if (entry.isFile() && !MACOS_METADATA_PATTERN.test(relative(rootDirectory, path)))
        entries.push(createFileEntry(path, (await stat(path)).size));
    }
    if (entries.length + directoryQueue.length > MAX_ENTRY_COUNT) throw createEntryLimitError();
  }
  return { entries };
}

/** Opens the export at `path`, detecting its type from the content instead of the file name. */
export async function openImportArchive(path: string): Promise<ImportArchive> {
  const stats = await stat(path).catch((error: unknown) => {
    throw new AppError("NOT_FOUND", `${path} cannot be read (${getErrorCode(error)}).`, { cause: error });
  });
  if (stats.isDirectory()) return readDirectory(path);
  if (stats.size > MAX_IMPORT_BYTES) throw new AppError("TOO_LARGE", IMPORT_TOO_LARGE_MESSAGE);
  if (stats.size === 0) throw createUnsupportedImportError("That file is empty. Download the export again.");

  const headerBytes = await buffer(createReadStream(path, { end: TYPE_DETECTION_BYTES }));
  if (headerBytes.toString("latin1", 0, 2) === "PK") {
    return readZip(path).catch((error: unknown) => {
      throw isAppError(error)
        ? error
        : createUnsupportedImportError("That zip is damaged or incomplete. Download the export again.", error);
    });
  }
  const headerText = new TextDecoder().decode(headerBytes).trimStart();
  if (/^\uFFFD\uFFFD\0?[[{]|^\0?[[{]\0/.test(headerText))
    throw createUnsupportedImportError("That file is UTF-16. Save it as UTF-8, or use the export as it came.");
  if (/^([[{]|$)/.test(headerText)) return { entries: [createFileEntry(path, stats.size)], isSingleFile: true };

  const extension = (await fileTypeFromBuffer(headerBytes))?.ext;
  if (extension === "sqlite")
    throw createUnsupportedImportError('That is a database, not an export. A backup goes in with "spchat restore".');
  const typeDescription = extension
    ? `a .${extension} file`
    : headerText.startsWith("<")
      ? "a web page"
      : "text, but not JSON";
  throw createUnsupportedImportError(
    `That is ${typeDescription}. Choose the export's zip, or the conversations.json in it.`,
  );
}
