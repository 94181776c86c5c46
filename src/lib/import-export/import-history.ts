import { formatCount } from "@/protocol/format";
import { EMPTY_IMPORT_REPORT, type ImportReport } from "@/protocol/import-export";
import { lockDataDir, type Database } from "../db/database";
import { ChangeFeed } from "../core/change-feed";
import { FileStore } from "../files/file-store";
import { ProjectStore } from "../projects/project-store";
import { getErrorCode, isAppError, AppError } from "../core/errors";
import {
  openImportArchive,
  createUnsupportedImportError,
  type ImportArchive,
  type ArchiveEntry,
} from "./import-archive";
import { ledgerEntrySchema, ARCHIVE_ENTRY_NAMES, assertSupportedFormatVersion } from "./export-format";
import { ImportWriter } from "./import-writer";
import { FileImporter } from "./file-importer";
import { readJsonItems, OVERSIZED_ITEM } from "./json-item-reader";
import {
  listMissingShards,
  createAssetFinder,
  listConversationEntries,
  findEntryByName,
  readManifest,
} from "./archive-layout";
import { importPreferences, importProject } from "./import-preferences";
import { describeValidationError, parseConversation, findTitle, createUnrecognizedJsonError } from "./format-detection";

const MAX_REPORTED_ERRORS = 50;
// A file is rejected after this many unrecognized items and no conversation, so that a large unrelated file is not read
// to its end.
const MAX_UNRECOGNIZED_ITEMS = 200;
const PROGRESS_INTERVAL_MS = 250;
// Maximum wait (2 s) for the import lock, which the server's periodic purge holds briefly.
const LOCK_TIMEOUT_MS = 2000;

function describeReadError(error: unknown): string {
  if (isAppError(error)) return error.message;
  if (getErrorCode(error) === "ERR_ENCODING_INVALID_ENCODED_DATA") return "It is not UTF-8 text.";
  return error instanceof RangeError
    ? "It has a value over 50 MB, or nested too deeply."
    : "It is cut short, or is not valid JSON.";
}

/** Imports the items of one archive, and accumulates the results in `report`. */
class ArchiveImporter {
  readonly report: ImportReport = { ...EMPTY_IMPORT_REPORT, faults: [] };
  private recognizedCount = 0;
  private readonly unrecognizedItems: unknown[] = [];
  private bytesRead = 0;
  private lastProgressAt = 0;

  constructor(
    private readonly writer: ImportWriter,
    private readonly totalBytes: number,
    private readonly onProgress: (report: ImportReport) => void,
  ) {}

  recordError(message: string): void {
    this.report.faultCount++;
    if (this.report.faultCount <= MAX_REPORTED_ERRORS) this.report.faults.push(message);
  }

  async importConversations(archiveEntries: ArchiveEntry[]): Promise<void> {
    let itemNumber = 0;
    for (const archiveEntry of archiveEntries) {
      for await (const item of this.readItems(archiveEntry)) await this.importConversation(item, ++itemNumber);
    }
    if (this.recognizedCount > 0) return;
    if (this.unrecognizedItems.length > 0) throw createUnrecognizedJsonError(this.unrecognizedItems[0]);
    if (this.report.faultCount > 0) throw createUnsupportedImportError(this.report.faults.join(" "));
  }

  async importLedger(archiveEntry: ArchiveEntry): Promise<void> {
    let invalidRowCount = 0;
    for await (const item of this.readItems(archiveEntry)) {
      const entry = ledgerEntrySchema.safeParse(item).data;
      if (!entry) invalidRowCount++;
      else this.writer.writeLedgerEntry(entry);
    }
    if (invalidRowCount > 0)
      this.recordError(`${archiveEntry.name} has ${formatCount(invalidRowCount, "damaged row")}.`);
  }

  private async importConversation(item: unknown, itemNumber: number): Promise<void> {
    const recordSkippedItem = (reason: string) => {
      const title = findTitle(item);
      this.recordError(`Conversation ${itemNumber}${title ? `, “${title}”,` : ""} was left out. ${reason}`);
    };
    if (item === OVERSIZED_ITEM) return recordSkippedItem("It is over the limit of 50 MB.");
    try {
      const conversation = parseConversation(item);
      if (!conversation) {
        recordSkippedItem("It has no messages.");
        if (this.recognizedCount === 0) this.unrecognizedItems.push(this.unrecognizedItems.length === 0 ? item : null);
      } else if (conversation.messages.length === 0 && conversation.importedFrom) {
        this.report.empty++;
      } else {
        const { outcome, messageCount, missingFileCount } = await this.writer.write(conversation);
        if (outcome) this.report[outcome]++;
        this.report.messages += messageCount;
        this.report.absentFiles += missingFileCount;
      }
      if (conversation) this.recognizedCount++;
    } catch (error) {
      const reason = describeValidationError(error);
      if (!reason) throw error;
      this.recognizedCount++;
      recordSkippedItem(reason);
    }
    if (this.recognizedCount === 0 && this.unrecognizedItems.length >= MAX_UNRECOGNIZED_ITEMS)
      throw createUnrecognizedJsonError(this.unrecognizedItems[0]);
  }

  /**
   * Yields the JSON items of `archiveEntry`. On a read error, records the error and marks the report incomplete. Items
   * already yielded stay imported.
   */
  async *readItems(archiveEntry: ArchiveEntry): AsyncGenerator<unknown> {
    try {
      yield* readJsonItems(await archiveEntry.open(), (byteCount) => this.updateProgress(byteCount));
    } catch (error) {
      this.report.incomplete = true;
      this.recordError(`${archiveEntry.name} could not be read to its end. ${describeReadError(error)}`);
    }
  }

  private updateProgress(byteCount: number): void {
    this.report.share = Math.min(1, (this.bytesRead += byteCount) / this.totalBytes);
    if (Date.now() - this.lastProgressAt < PROGRESS_INTERVAL_MS) return;
    this.lastProgressAt = Date.now();
    this.onProgress(this.report);
  }
}

async function importArchive(
  db: Database,
  dataDir: string,
  archive: ImportArchive,
  onProgress: (report: ImportReport) => void,
) {
  const { entries } = archive;
  const conversationEntries = listConversationEntries(archive);
  const manifest = archive.isSingleFile
    ? undefined
    : await readManifest(findEntryByName(entries, ARCHIVE_ENTRY_NAMES.manifest));
  assertSupportedFormatVersion(manifest);
  const ledgerArchiveEntry = manifest ? findEntryByName(entries, ARCHIVE_ENTRY_NAMES.ledger) : undefined;

  const fileStore = new FileStore(db, dataDir);
  const fileImporter = new FileImporter(fileStore, await createAssetFinder(entries));
  const projectStore = new ProjectStore({ db, files: fileStore, changeFeed: new ChangeFeed() });
  const writer = new ImportWriter(db, fileStore, fileImporter, projectStore);
  const importer = new ArchiveImporter(
    writer,
    conversationEntries.reduce((sum, { sizeBytes }) => sum + sizeBytes, ledgerArchiveEntry?.sizeBytes ?? 0),
    onProgress,
  );
  const missingShardNames = await listMissingShards(entries);
  importer.report.incomplete = missingShardNames.length > 0;
  for (const name of missingShardNames)
    importer.recordError(`${name} is missing, so the export is incomplete. Download it again.`);
  const projectsArchiveEntry = manifest ? findEntryByName(entries, ARCHIVE_ENTRY_NAMES.projects) : undefined;
  for await (const item of projectsArchiveEntry ? importer.readItems(projectsArchiveEntry) : [])
    if (!(await importProject(projectStore, fileImporter, item)))
      importer.recordError("A project is damaged, and was left out.");
  await importer.importConversations(conversationEntries);
  if (ledgerArchiveEntry) await importer.importLedger(ledgerArchiveEntry);
  writer.flush();
  for (const errorMessage of importPreferences(db, manifest)) importer.recordError(errorMessage);
  return { ...importer.report, share: 1 };
}

/**
 * Imports the ChatGPT, Claude or spchat export at `path`. Blocks the event loop for long periods, so it must not run in
 * the server process.
 */
export async function importHistory(
  db: Database,
  dataDir: string,
  path: string,
  onProgress: (report: ImportReport) => void,
): Promise<ImportReport> {
  // The threshold (4,000 pages) is below the server's (24,000), so that the import process runs the checkpoints and
  // blocks on their disk I/O.
  db.$client.pragma("wal_autocheckpoint = 4000");
  const lock = lockDataDir(dataDir, "import", LOCK_TIMEOUT_MS);
  if (!lock) throw new AppError("CONFLICT", "Another import, a restore or a deploy is running. Wait for it to end.");
  try {
    const archive = await openImportArchive(path);
    return await importArchive(db, dataDir, archive, onProgress).finally(() => archive.close?.());
  } finally {
    lock.release();
  }
}
