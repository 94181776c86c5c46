import { buffer } from "node:stream/consumers";
import type { Role } from "@/protocol/conversation";
import { MAX_FILE_BYTES, type Attachment } from "@/protocol/files";
import { sanitizeText } from "../db/sanitize-text";
import type { ConvertedFile } from "../files/convert";
import { ConverterPool } from "../files/converter-pool";
import type { FileStore } from "../files/file-store";
import { readGeneratedImageMetadata } from "../files/generated-image";
import type { ArchiveEntry } from "./import-archive";
import type { ExternalFile, IncomingFile, ExportedFile } from "./export-format";
import { toFileMetadata } from "./import-mappers";
import type { AssetFinder } from "./archive-layout";

export type ImportedFile = Pick<Attachment, "id" | "name" | "tokens">;

const readEntryBytes = (archiveEntry: ArchiveEntry | undefined) =>
  archiveEntry && archiveEntry.sizeBytes <= MAX_FILE_BYTES
    ? archiveEntry
        .open()
        .then(buffer)
        .catch(() => undefined)
    : undefined;

/** Stores the files that an export's messages reference in the `FileStore`. */
export class FileImporter {
  private readonly converterPool = new ConverterPool();

  constructor(
    private readonly fileStore: FileStore,
    private readonly findAsset: AssetFinder,
  ) {}

  /** Stores `file`. Returns undefined if it is missing from the export or unreadable. */
  importFile(file: IncomingFile, role: Role): Promise<ImportedFile | undefined> {
    return "id" in file ? this.importNativeFile(file) : this.importExternalFile(file, role);
  }

  private async importNativeFile(record: ExportedFile): Promise<ImportedFile | undefined> {
    const { id } = record;
    const importedFile = { id, name: record.name, tokens: record.tokens };
    if (this.fileStore.has(id)) return importedFile;
    const bytes = await readEntryBytes(this.findAsset(id)?.entry);
    // `id` is the content's SHA-256 hash, so this comparison also detects corruption.
    return bytes && (await this.fileStore.storeContent(bytes, toFileMetadata(record))) === id
      ? importedFile
      : undefined;
  }

  /** Converts and stores the file like an upload: strips image metadata and extracts document text. */
  private async importExternalFile(
    { name, assetId = "", extractedText }: ExternalFile,
    role: Role,
  ): Promise<ImportedFile | undefined> {
    const asset = this.findAsset(assetId);
    const bytes =
      extractedText === undefined ? await readEntryBytes(asset?.entry) : Buffer.from(sanitizeText(extractedText));
    if (!bytes) return undefined;
    const convertedFile: ConvertedFile | undefined =
      (role === "assistant" ? await readGeneratedImageMetadata(bytes) : undefined) ??
      (await this.converterPool.convert(name, bytes).catch(() => undefined));
    if (!convertedFile) return undefined;

    const fullName = name === "image" ? (asset?.originalName ?? convertedFile.mediaType.replace("/", ".")) : name;
    const id = await this.fileStore.storeContent(convertedFile.bytes ?? bytes, convertedFile);
    return { id, name: sanitizeText(fullName.slice(-200)), tokens: convertedFile.tokens };
  }
}
