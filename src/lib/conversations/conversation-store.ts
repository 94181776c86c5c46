import { and, desc, eq, isNull, lt, sql } from "drizzle-orm";
import type { Database } from "../db/database";
import { AppError } from "../core/errors";
import type { EventBus } from "../core/event-bus";
import { conversations, tombstones, type ConversationRow } from "./tables";
import { buildDeniedSql, buildPermittedSql } from "./policy-sql";

const CONVERSATIONS_PER_PAGE = 50;

export interface ListRequest {
  archived: boolean;
  /** If set, lists the conversations of that project and ignores `archived`. */
  projectId?: string;
  cursor?: string;
}

export type ConversationChanges = Partial<Omit<ConversationRow, "seq" | "id" | "revision">>;

/** The columns to update, or a callback that writes related rows and returns the columns to update, if any. */
type ConversationWrite = ConversationChanges | (() => ConversationChanges | void);

export interface ConversationEvents {
  /** Emitted after a change to `conversationId` is committed. `messageId` is set if exactly one message changed. */
  changed: { conversationId: string; messageId?: string };
}

export class ConversationStore {
  /** Conversations that this process has reserved and is still writing. They must not be purged. */
  readonly reservedIds = new Set<string>();
  private readonly findQuery;
  private readonly tombstoneQuery;

  /** `events` is omitted in a process that has no clients to notify. */
  constructor(
    private readonly db: Database,
    private readonly events?: EventBus<ConversationEvents>,
  ) {
    const id = sql.placeholder("id");
    this.findQuery = db.select().from(conversations).where(eq(conversations.id, id)).prepare();
    this.tombstoneQuery = db.select().from(tombstones).where(eq(tombstones.id, id)).prepare();
  }

  /** Returns the conversation `id`, including a soft-deleted one that has not been purged. */
  find(id: string): ConversationRow | undefined {
    return this.findQuery.get({ id });
  }

  get(id: string): ConversationRow {
    const row = this.find(id);
    if (!row || row.deletedAt !== null)
      throw new AppError("NOT_FOUND", "This conversation does not exist, or was deleted.");
    return row;
  }

  hasTombstone(id: string): boolean {
    return this.tombstoneQuery.get({ id }) !== undefined;
  }

  addTombstone(id: string): void {
    this.db.insert(tombstones).values({ id }).onConflictDoNothing().run();
  }

  removeTombstone(id: string): void {
    this.db.delete(tombstones).where(eq(tombstones.id, id)).run();
  }

  /**
   * Creates the conversation `id` as soft-deleted, for a write that spans several transactions, so that the sweep
   * purges a partial result after a crash. Removes any tombstone for `id`. The caller must prevent a concurrent purge
   * through `reservedIds` or the import lock.
   */
  reserve(id: string, title: string, initialFields: ConversationChanges = {}): void {
    const now = Date.now();
    this.removeTombstone(id);
    this.db
      .insert(conversations)
      .values({ id, title, ...initialFields, createdAt: now, updatedAt: now, deletedAt: now })
      .onConflictDoUpdate({ target: conversations.id, set: { ...initialFields, deletedAt: now } })
      .run();
  }

  create(id: string, title: string, initialFields: ConversationChanges = {}): void {
    const now = Date.now();
    this.db
      .insert(conversations)
      .values({ id, title, ...initialFields, createdAt: now, updatedAt: now })
      .run();
  }

  /**
   * Applies `write` and increments `revision` in one transaction, then emits `changed`. A change to a message or a cost
   * needs this call too, because clients use `revision` to detect stale data.
   */
  commit(id: string, write: ConversationWrite = {}, messageId?: string): void {
    this.commitWithoutEvent(id, write);
    this.events?.emit("changed", { conversationId: id, messageId });
  }

  /**
   * Applies `write` and increments `revision` without emitting `changed`. Used at the start and end of a generation,
   * whose lifecycle events publish the change.
   */
  commitWithoutEvent(id: string, write: ConversationWrite): void {
    this.db.transaction(() => {
      const changes = typeof write === "function" ? write() : write;
      this.db
        .update(conversations)
        .set({ ...changes, revision: sql`revision + 1` })
        .where(eq(conversations.id, id))
        .run();
    });
  }

  /** Clears `unread` and emits `changed` if it was set. Keeps `revision`, because no message page changes. */
  markRead(id: string): void {
    const { changes: changedRowCount } = this.db
      .update(conversations)
      .set({ unread: false })
      .where(and(eq(conversations.id, id), eq(conversations.unread, true)))
      .run();
    if (changedRowCount > 0) this.events?.emit("changed", { conversationId: id });
  }

  /** Returns one page of conversations, newest first. The first page includes all pinned conversations. */
  list({ archived, projectId, cursor }: ListRequest): { rows: ConversationRow[]; nextCursor: string | null } {
    const [updatedAt, id] = cursor?.split("_") ?? [];
    const cursorCondition = cursor ? sql`(updated_at, id) < (${Number(updatedAt)}, ${id ?? ""})` : undefined;
    const buildListQuery = (isPinned: boolean) =>
      this.db
        .select()
        .from(conversations)
        .where(
          and(
            projectId ? eq(conversations.projectId, projectId) : eq(conversations.archived, archived),
            sql.raw(buildPermittedSql("list")),
            eq(conversations.pinned, isPinned),
            isNull(conversations.deletedAt),
            cursorCondition,
          ),
        )
        .orderBy(desc(conversations.updatedAt), desc(conversations.id));
    const unpinnedRows = buildListQuery(false)
      .limit(CONVERSATIONS_PER_PAGE + 1)
      .all();
    const hasMore = unpinnedRows.splice(CONVERSATIONS_PER_PAGE).length > 0;
    const lastRow = unpinnedRows.at(-1);
    return {
      rows: [...(cursor ? [] : buildListQuery(true).all()), ...unpinnedRows],
      nextCursor: hasMore && lastRow ? `${lastRow.updatedAt}_${lastRow.id}` : null,
    };
  }

  listExpiredDeletedIds(cutoffMs: number): string[] {
    const rows = this.db
      .select({ id: conversations.id })
      .from(conversations)
      .where(lt(conversations.deletedAt, cutoffMs))
      .all();
    return rows.map(({ id }) => id);
  }

  /** Returns the ids of the conversations that may not be retained and were last updated before `cutoffMs`. */
  listIdleTemporaryIds(cutoffMs: number): string[] {
    return this.db
      .select({ id: conversations.id })
      .from(conversations)
      .where(and(sql.raw(buildDeniedSql("retain")), lt(conversations.updatedAt, cutoffMs)))
      .all()
      .map(({ id }) => id);
  }

  /** Deletes the conversation row `id`. Its messages must already be deleted. */
  delete(id: string): void {
    this.db.delete(conversations).where(eq(conversations.id, id)).run();
  }
}
