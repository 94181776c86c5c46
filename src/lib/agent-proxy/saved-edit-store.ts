import { and, eq, lt, sql } from "drizzle-orm";
import { DAY_MS } from "@/protocol/time";
import type { Database } from "../db/database";
import type { RetryingWriteQueue } from "../db/retrying-write-queue";
import { legacyRequestEdits, requestEdits } from "./tables";

/** Retention period from a thread's last request. Exceeds the 30 days during which Claude Code can resume a session. */
export const THREAD_STATE_RETENTION_MS = 90 * DAY_MS;

export interface SavedEdit {
  /** Undefined for a row of `legacyRequestEdits`, whose `replacement` is not encrypted. */
  positionHash?: string;
  originalHash: string;
  replacement: string | null;
}

export class SavedEditStore {
  private readonly positionedQuery;
  private readonly unpositionedQuery;

  constructor(private readonly dependencies: { db: Database; writeQueue: RetryingWriteQueue }) {
    const threadId = sql.placeholder("threadId");
    this.positionedQuery = dependencies.db
      .select()
      .from(requestEdits)
      .where(eq(requestEdits.threadId, threadId))
      .prepare();
    this.unpositionedQuery = dependencies.db
      .select({ originalHash: legacyRequestEdits.originalHash, replacement: legacyRequestEdits.text })
      .from(legacyRequestEdits)
      .where(eq(legacyRequestEdits.threadId, threadId))
      .prepare();
  }

  /** Returns the saved edits of `threadId`, and renews their retention period at most once a day. */
  loadEdits(threadId: string): SavedEdit[] {
    const { db, writeQueue } = this.dependencies;
    const positionedEdits = this.positionedQuery.all({ threadId });
    if (positionedEdits.some(({ usedAt }) => usedAt < Date.now() - DAY_MS))
      writeQueue.write(`edits ${threadId}`, () =>
        db.update(requestEdits).set({ usedAt: Date.now() }).where(eq(requestEdits.threadId, threadId)).run(),
      );
    return [...positionedEdits, ...this.unpositionedQuery.all({ threadId })];
  }

  /** Upserts each of `edits` by `positionHash`, and deletes any legacy row with the same `originalHash`. */
  saveEdits(threadId: string, edits: Required<SavedEdit>[]): void {
    const { db } = this.dependencies;
    if (edits.length === 0) return;
    db.transaction(() => {
      db.delete(legacyRequestEdits)
        .where(lt(legacyRequestEdits.editedAt, Date.now() - THREAD_STATE_RETENTION_MS))
        .run();
      for (const edit of edits) {
        const row = { ...edit, threadId, usedAt: Date.now() };
        db.insert(requestEdits)
          .values(row)
          .onConflictDoUpdate({ target: [requestEdits.threadId, requestEdits.positionHash], set: row })
          .run();
        db.delete(legacyRequestEdits)
          .where(and(eq(legacyRequestEdits.threadId, threadId), eq(legacyRequestEdits.originalHash, edit.originalHash)))
          .run();
      }
    });
  }

  deleteExpired(): void {
    const { db } = this.dependencies;
    const cutoffTime = Date.now() - THREAD_STATE_RETENTION_MS;
    db.delete(requestEdits).where(lt(requestEdits.usedAt, cutoffTime)).run();
  }
}
