import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { and, eq, getTableColumns, lt, notExists, sql } from "drizzle-orm";
import { MAX_IMAGE_SIDE_PX, type Attachment } from "@/protocol/files";
import type { Database } from "../db/database";
import { buildInCondition } from "../db/in-condition";
import { sanitizeText } from "../db/sanitize-text";
import type { ModelMessage, ModelMessageFile } from "../gateway/types";
import { AppError } from "../core/errors";
import type { ConvertedFile } from "./convert";
import { ConverterPool } from "./converter-pool";
import { FileLeaseStore, type LeasedFile } from "./file-lease-store";
import { readGeneratedImageMetadata } from "./generated-image";
import { PART_SUFFIX, writePartFile, type ByteChunks, type PartFile } from "./part-file";
import { ensureScaledCopy, listScaledCopies } from "./scaled-images";
import { files, messageFiles, type FileRow } from "./tables";
import { buildPermittedSql } from "../conversations/policy-sql";

export const UPLOADS_DIRECTORY = "uploads";

// Attachments are listed without `text`, which can have millions of characters.
const { text: _, ...METADATA_COLUMNS } = getTableColumns(files);

const toAttachment = (row: Omit<FileRow, "text">, name: string): Attachment => ({
  id: row.id,
  name,
  kind: row.kind,
  mediaType: row.mediaType,
  bytes: row.bytes,
  tokens: row.tokens,
  width: row.width,
  height: row.height,
});

export interface ContextFile extends Attachment {
  path: string;
  /** The extracted text of a document. For a PDF, the locally extracted text until upstream has parsed the file. */
  text: string | null;
  parsed: boolean;
  /** The reason why the original file cannot be uploaded. Undefined if it can. */
  exclusionReason?: string;
}

/** Deletes the upload `fileId` from `uploadDirectory`, with its scaled copy. */
export function removeUpload(uploadDirectory: string, fileId: string): void {
  const originalPath = join(uploadDirectory, fileId);
  for (const { path } of listScaledCopies(originalPath)) rmSync(path, { force: true });
  rmSync(originalPath, { force: true });
}

export class FileStore {
  readonly leaseStore: FileLeaseStore;
  private readonly uploadDirectory: string;
  private readonly converterPool = new ConverterPool();

  constructor(
    private readonly db: Database,
    dataDir: string,
  ) {
    this.leaseStore = new FileLeaseStore(db);
    this.uploadDirectory = join(dataDir, UPLOADS_DIRECTORY);
    mkdirSync(this.uploadDirectory, { recursive: true, mode: 0o700 });
  }

  /** Streams `chunks` to disk, converts and stores the file, and creates a lease for the draft that uploaded it. */
  async upload(
    name: string,
    chunks: ByteChunks,
    { holdId, temporary, signal }: { holdId?: string; temporary: boolean; signal: AbortSignal },
  ): Promise<Attachment> {
    await using originalPartFile = await writePartFile(this.uploadDirectory, chunks);
    const convertedFile = await this.converterPool.convert(name, originalPartFile.path);
    await using convertedPartFile =
      convertedFile.bytes && (await writePartFile(this.uploadDirectory, [convertedFile.bytes]));
    // An aborted upload belongs to no draft, so its lease would never be released.
    signal.throwIfAborted();
    return this.db.transaction(() => {
      const fileId = this.commitPartFile(convertedPartFile ?? originalPartFile, convertedFile, temporary);
      this.leaseStore.add({ id: fileId, name, holdId }, temporary);
      return this.getAttachment({ id: fileId, name });
    });
  }

  /**
   * Stores a generated `image` unmodified and attaches it to `messageId`. Returns undefined if it is not a supported
   * image.
   */
  async attachImage(messageId: string, image: Buffer): Promise<Attachment | undefined> {
    const metadata = await readGeneratedImageMetadata(image);
    if (!metadata) return undefined;
    await using partFile = await writePartFile(this.uploadDirectory, [image]);
    const file = {
      id: this.commitPartFile(partFile, metadata),
      name: `image.${metadata.mediaType.replace("image/", "")}`,
    };
    this.attach(messageId, [file]);
    return this.getAttachment(file);
  }

  attach(messageId: string, attachments: Pick<Attachment, "id" | "name">[]): void {
    for (const { id: fileId, name } of attachments) {
      this.db.insert(messageFiles).values({ messageId, fileId, name }).onConflictDoNothing().run();
    }
  }

  /** Releases the leases of `attachments`, which a message or project now references. */
  releaseLeases(attachments: LeasedFile[]): void {
    for (const file of attachments) this.leaseStore.release(file);
  }

  /** Returns `modelMessages` with each image larger than `MAX_IMAGE_SIDE_PX` replaced by a scaled copy. */
  scaleImages(modelMessages: ModelMessage[]): Promise<ModelMessage[]> {
    const scaleImage = async (file: ModelMessageFile): Promise<ModelMessageFile> => {
      if (file.kind !== "image") return file;
      const dimensions = this.db
        .select({ width: files.width, height: files.height })
        .from(files)
        .where(eq(files.id, file.id))
        .get();
      if (Math.max(dimensions?.width ?? Infinity, dimensions?.height ?? Infinity) <= MAX_IMAGE_SIDE_PX) return file;
      return { ...file, ...(await ensureScaledCopy(this.converterPool, file)) };
    };
    return Promise.all(
      modelMessages.map(async (message) =>
        message.files ? { ...message, files: await Promise.all(message.files.map(scaleImage)) } : message,
      ),
    );
  }

  /** Throws NOT_FOUND, with `name` in the message, if the file has no row. */
  getRow({ id: fileId, name }: Pick<Attachment, "id" | "name">): FileRow {
    const row = this.db.select().from(files).where(eq(files.id, fileId)).get();
    if (!row) throw new AppError("NOT_FOUND", `${name} is no longer on the server. Attach it again.`);
    return row;
  }

  /** Returns the stored file `file.id` with the display name `file.name`. Throws NOT_FOUND if it has no row. */
  load(file: Pick<Attachment, "id" | "name">): ContextFile {
    const row = this.getRow(file);
    const path = join(this.uploadDirectory, row.id);
    return {
      ...toAttachment(row, file.name),
      text: row.text,
      parsed: row.parsed,
      path,
      exclusionReason: existsSync(path) ? undefined : "it is missing from the server's disk",
    };
  }

  has(fileId: string): boolean {
    return (
      existsSync(join(this.uploadDirectory, fileId)) &&
      this.db.select({ id: files.id }).from(files).where(eq(files.id, fileId)).get() !== undefined
    );
  }

  /** Returns the names of attached files that are missing from `uploadDirectory`. */
  listMissingFileNames(): string[] {
    const attachedFiles = this.db.all<
      Pick<Attachment, "id" | "name">
    >(sql`select file_id id, name from project_files union
    select f.file_id, f.name from message_files f join messages m on m.id = f.message_id
    join conversations c on c.id = m.conversation_id where c.deleted_at is null and ${sql.raw(buildPermittedSql("export"))}`);
    const storedFileIds = new Set(readdirSync(this.uploadDirectory));
    return attachedFiles.flatMap(({ id, name }) => (storedFileIds.has(id) ? [] : name));
  }

  /** Returns whether `fileId` is attached to a message in a conversation that a browser may cache. */
  isCacheable(fileId: string): boolean {
    const query = sql`select 1 from message_files f join messages m on m.id = f.message_id join conversations c on c.id = m.conversation_id where f.file_id = ${fileId} and ${sql.raw(buildPermittedSql("cache"))} limit 1`;
    return this.db.get(query) !== undefined;
  }

  loadContextFiles(messageId: string): ContextFile[] {
    return (this.getAttachmentsByMessage([messageId]).get(messageId) ?? []).map((file) => this.load(file));
  }

  getAttachmentsByMessage(messageIds: string[]): Map<string, Attachment[]> {
    const rows = this.db
      .select({ messageId: messageFiles.messageId, name: messageFiles.name, file: METADATA_COLUMNS })
      .from(messageFiles)
      .innerJoin(files, eq(files.id, messageFiles.fileId))
      .where(buildInCondition(messageFiles.messageId, messageIds))
      .orderBy(sql`message_files.rowid`)
      .all();
    const attachmentsByMessage = new Map<string, Attachment[]>();
    for (const { messageId, name, file } of rows)
      attachmentsByMessage.getOrInsert(messageId, []).push(toAttachment(file, name));
    return attachmentsByMessage;
  }

  /** Stores the `text` that upstream extracted from the PDF `fileId`. Later requests send it instead of the file. */
  saveParsedText(fileId: string, text: string): void {
    this.db
      .update(files)
      .set({ text: sanitizeText(text), parsed: true })
      .where(eq(files.id, fileId))
      .run();
  }

  /**
   * Deletes files that have no reference or lease, and part files left by earlier processes. A caller without the
   * import lock must pass `onlyTemporary`, which deletes only files uploaded for temporary conversations.
   */
  purgeUnusedFiles({ onlyTemporary = false } = {}): void {
    const referencesQuery = this.db.select().from(messageFiles).where(eq(messageFiles.fileId, files.id));
    const deletedRows = this.db
      .delete(files)
      .where(
        and(
          lt(files.retainUntil, Date.now()),
          notExists(referencesQuery),
          sql`id not in (select file_id from project_files)`,
          onlyTemporary ? eq(files.temporary, true) : undefined,
        ),
      )
      .returning({ id: files.id })
      .all();
    for (const file of deletedRows) removeUpload(this.uploadDirectory, file.id);
    if (onlyTemporary) return;
    for (const name of readdirSync(this.uploadDirectory).filter((entry) => entry.endsWith(PART_SUFFIX))) {
      const path = join(this.uploadDirectory, name);
      const modifiedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (modifiedAt < performance.timeOrigin) rmSync(path, { force: true });
    }
  }

  getAttachment(file: Pick<Attachment, "id" | "name">): Attachment {
    return toAttachment(this.getRow(file), file.name);
  }

  /**
   * Stores `content` without a lease, and returns its id. The caller must hold the import lock, which defers purging.
   */
  async storeContent(content: Uint8Array, metadata: ConvertedFile): Promise<string> {
    await using partFile = await writePartFile(this.uploadDirectory, [content]);
    return this.db.transaction(() => this.commitPartFile(partFile, metadata));
  }

  /**
   * Moves `partFile` into the store and returns its id. Synchronous, so that no purge runs between inserting the row
   * and renaming the file.
   */
  private commitPartFile(partFile: PartFile, metadata: ConvertedFile, temporary = false): string {
    const fileId = partFile.sha256;
    this.db
      .insert(files)
      .values({
        id: fileId,
        kind: metadata.kind,
        mediaType: metadata.mediaType,
        tokens: metadata.tokens,
        width: metadata.width,
        height: metadata.height,
        parsed: metadata.parsed,
        text: metadata.text,
        bytes: partFile.byteCount,
        createdAt: Date.now(),
        retainUntil: 0,
        untrackedLeaseCount: 0,
        temporary,
      })
      .onConflictDoUpdate({ target: files.id, set: { temporary: temporary && sql`passing` } })
      .run();
    // Overwrites an existing file with the same id, which repairs a corrupt copy.
    renameSync(partFile.path, join(this.uploadDirectory, fileId));
    return fileId;
  }
}
