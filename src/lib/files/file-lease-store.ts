import { and, eq, sql } from "drizzle-orm";
import type { Attachment } from "@/protocol/files";
import { DAY_MS } from "@/protocol/time";
import { isPermitted } from "@/protocol/conversation-policy";
import { buildDeniedSql } from "../conversations/policy-sql";
import { TEMPORARY_LIFETIME_MS } from "../conversations/temporary-conversations";
import type { Database } from "../db/database";
import { fileLeases, files } from "./tables";

const LEASE_DURATION_MS = 30 * DAY_MS;
const NAME_LEASE_PREFIX = "name:";

export type LeasedFile = Pick<Attachment, "id" | "name" | "holdId">;

/**
 * Stores leases (`file_holds` rows), which prevent unsent uploads from being purged. `files.held_until` is the latest
 * expiry of a file's leases.
 */
export class FileLeaseStore {
  constructor(private readonly db: Database) {}

  /**
   * Creates or renews a lease on the file. Idempotent for the same `holdId`, or for the same `name` if `holdId` is
   * absent.
   */
  add({ id: fileId, name, holdId = NAME_LEASE_PREFIX + name }: LeasedFile, isTemporary: boolean): void {
    const expiresAt =
      Date.now() + (isPermitted("retain", { temporary: isTemporary }) ? LEASE_DURATION_MS : TEMPORARY_LIFETIME_MS);
    this.db
      .insert(fileLeases)
      .values({ fileId, id: holdId, expiresAt, temporary: isTemporary })
      .onConflictDoUpdate({ target: [fileLeases.fileId, fileLeases.id], set: { expiresAt, temporary: isTemporary } })
      .run();
    this.updateExpiry(fileId);
  }

  /** Releases only the lease `holdId`, so that other drafts' leases on the same file remain. Idempotent. */
  releaseById(holdId: string, fileId?: string): void {
    const releasedLeases = this.db
      .delete(fileLeases)
      .where(and(eq(fileLeases.id, holdId), fileId ? eq(fileLeases.fileId, fileId) : undefined))
      .returning()
      .all();
    for (const lease of releasedLeases) this.updateExpiry(lease.fileId);
  }

  /**
   * Releases the lease on a file that was sent or added to a project. If `holdId` is absent, releases one lease that
   * was created without a `holdId`.
   */
  release({ id: fileId, name, holdId }: LeasedFile): void {
    const id =
      holdId ??
      this.db.get<{ id: string } | undefined>(
        sql`select id from file_holds where file_id = ${fileId} and id like ${`${NAME_LEASE_PREFIX}%`}
            order by id = ${NAME_LEASE_PREFIX + name} desc limit 1`,
      )?.id;
    if (id) return this.releaseById(id, fileId);
    this.db
      .update(files)
      .set({ untrackedLeaseCount: sql`max(0, holds - 1)` })
      .where(eq(files.id, fileId))
      .run();
    this.updateExpiry(fileId);
  }

  /**
   * Releases the leases of uploads for temporary conversations. Does nothing while any temporary conversation exists.
   */
  releaseTemporaryLeases(): void {
    if (this.db.get(sql`select 1 from conversations where ${sql.raw(buildDeniedSql("retain"))}`)) return;
    const releasedLeases = [
      ...this.db.delete(fileLeases).where(eq(fileLeases.temporary, true)).returning({ id: fileLeases.fileId }).all(),
      ...this.db
        .update(files)
        .set({ untrackedLeaseCount: 0 })
        .where(eq(files.temporary, true))
        .returning({ id: files.id })
        .all(),
    ];
    for (const { id } of releasedLeases) this.updateExpiry(id);
  }

  private updateExpiry(fileId: string): void {
    const latestExpiry = sql`coalesce((select max(expires_at) from file_holds where file_id = ${fileId}), 0)`;
    this.db
      .update(files)
      .set({ retainUntil: sql`max(iif(holds > 0, held_until, 0), ${latestExpiry})` })
      .where(eq(files.id, fileId))
      .run();
  }
}
