import { removeAbandonedScratch } from "../backup/backup-lock";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import { purgeInBatches } from "../conversations/purge";
import type { Config } from "../core/config";
import { truncateWal, lockDataDir, type Database } from "../db/database";
import type { FileStore } from "../files/file-store";
import type { ProjectStore } from "../projects/project-store";
import type { RecordingService } from "../recordings/recording-service";
import { compactSearchIndexIncrementally } from "../search/index-compaction";
import { assignLedgerProject } from "../usage/project-attribution";

// The undo window (10 minutes) is much longer than the Undo toast's duration, so that an undo request queued while
// offline still succeeds after reconnecting.
const UNDO_WINDOW_MS = 10 * 60_000;

/** Permanently removes deleted conversations from the database, its WAL, the uploads and the recordings. */
export class ConversationPurger {
  private isWalTruncationPending = false;

  constructor(
    private readonly deps: {
      config: Config;
      db: Database;
      conversations: ConversationStore;
      messageTree: MessageTree;
      files: FileStore;
      projects: ProjectStore;
      recordings: RecordingService;
    },
  ) {}

  /** Purges the soft-deleted conversation `id` and its uploads, without waiting for `UNDO_WINDOW_MS`. */
  async purgeImmediately(id: string): Promise<void> {
    const { db, conversations, files } = this.deps;
    conversations.addTombstone(id);
    await this.purgeConversation(id);
    files.leaseStore.releaseTemporaryLeases();
    this.purgeUnusedFiles();
    this.isWalTruncationPending = !truncateWal(db);
  }

  /** Purges the conversations deleted more than `UNDO_WINDOW_MS` ago, unused files, and deleted search terms. */
  async purgeExpired(): Promise<void> {
    for (const id of this.addExpiredTombstones()) await this.purgeConversation(id);
    this.purgeUnusedFiles();
    if (await compactSearchIndexIncrementally(this.deps.db.$client)) this.isWalTruncationPending = true;
  }

  /**
   * Truncates the WAL if it may contain purged text. Called periodically, because truncation fails while the WAL is in
   * use.
   */
  truncateWalIfPending(): void {
    this.isWalTruncationPending &&= !truncateWal(this.deps.db);
  }

  /**
   * Adds tombstones for the conversations whose undo window has expired, and returns their ids. Returns none during an
   * import, because the conversation being imported has `deletedAt` set, for an unbounded time if the machine sleeps.
   */
  private addExpiredTombstones(): string[] {
    const { config, db, conversations } = this.deps;
    const importLock = lockDataDir(config.dataDir, "import", 0);
    if (!importLock) return [];
    try {
      return db.transaction(() => {
        const ids = conversations
          .listExpiredDeletedIds(Date.now() - UNDO_WINDOW_MS)
          .filter((id) => !conversations.reservedIds.has(id));
        for (const id of ids) conversations.addTombstone(id);
        return ids;
      });
    } finally {
      importLock.release();
    }
  }

  /** A running import stores files before their messages, so until it ends only temporary uploads are purged. */
  private purgeUnusedFiles(): void {
    const { config, files } = this.deps;
    const importLock = lockDataDir(config.dataDir, "import", 0);
    try {
      files.purgeUnusedFiles({ onlyTemporary: !importLock });
    } finally {
      importLock?.release();
    }
    removeAbandonedScratch(config.dataDir);
  }

  /** Deletes all rows and recordings of the conversation `id`, which must have a tombstone. */
  private async purgeConversation(id: string): Promise<void> {
    const { db, conversations, projects } = this.deps;
    const project = projects.find(conversations.find(id)?.projectId);
    if (project) assignLedgerProject(db, id, project.name);
    await purgeInBatches(this.deps, id);
    await this.deps.recordings.deleteThread(id);
  }
}
