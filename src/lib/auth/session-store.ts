import { randomUUID } from "node:crypto";
import { desc, eq, gt, lt, ne, sql, type SQL } from "drizzle-orm";
import type { SignedInDevice } from "@/protocol/security";
import { DAY_MS, HOUR_MS } from "@/protocol/time";
import type { Database } from "../db/database";
import { revokedSessions, sessions } from "./tables";
import { hashToken, generateToken } from "./tokens";

export const SESSION_IDLE_TIMEOUT_MS = 90 * DAY_MS;
// Minimum interval between updates of `lastUsedAt`, which avoids a database write on every request.
const TOUCH_INTERVAL_MS = HOUR_MS;

export interface Session {
  id: string;
  token: string;
  /** Whether this lookup extended the session's expiry, in which case the cookie must be renewed too. */
  wasRenewed: boolean;
}

const toDevice = (row: typeof sessions.$inferSelect): Omit<SignedInDevice, "current"> => ({
  id: row.id,
  userAgent: row.userAgent,
  createdAt: row.createdAt,
  lastUsedAt: row.lastUsedAt,
});

export class SessionStore {
  private readonly selectByTokenHash;
  private readonly revocationListeners = new Set<() => void>();

  constructor(private readonly db: Database) {
    this.selectByTokenHash = db
      .select()
      .from(sessions)
      .where(eq(sessions.tokenHash, sql.placeholder("tokenHash")))
      .prepare();
  }

  /** Creates a session and returns its token. Only the token's hash is stored. */
  create(userAgent: string): string {
    const token = generateToken();
    const now = Date.now();
    this.db
      .delete(sessions)
      .where(lt(sessions.lastUsedAt, now - SESSION_IDLE_TIMEOUT_MS))
      .run();
    this.db
      .insert(sessions)
      .values({ id: randomUUID(), tokenHash: hashToken(token), userAgent, createdAt: now, lastUsedAt: now })
      .run();
    return token;
  }

  find(token: string | undefined): Session | undefined {
    const row = token && this.selectByTokenHash.get({ tokenHash: hashToken(token) });
    if (!row) return undefined;
    const idleMs = Date.now() - row.lastUsedAt;
    if (idleMs > SESSION_IDLE_TIMEOUT_MS) return undefined;
    return { id: row.id, token, wasRenewed: idleMs > TOUCH_INTERVAL_MS && this.updateLastUsedAt(row.id) };
  }

  wasRevoked(token: string | undefined): boolean {
    if (!token) return false;
    const tokenCondition = eq(revokedSessions.tokenHash, hashToken(token));
    return this.db.select().from(revokedSessions).where(tokenCondition).get() !== undefined;
  }

  revoke(id: string): void {
    this.revokeWhere(eq(sessions.id, id));
  }

  /**
   * Deletes a CLI command's session without recording a revocation: it has no device data to clear, and an older
   * release's database may lack `revoked_sessions`.
   */
  deleteByToken(token: string): void {
    this.db
      .delete(sessions)
      .where(eq(sessions.tokenHash, hashToken(token)))
      .run();
  }

  /** Returns the unexpired sessions, ordered by `lastUsedAt` descending. */
  list(): Omit<SignedInDevice, "current">[] {
    return this.db
      .select()
      .from(sessions)
      .where(gt(sessions.lastUsedAt, Date.now() - SESSION_IDLE_TIMEOUT_MS))
      .orderBy(desc(sessions.lastUsedAt))
      .all()
      .map(toDevice);
  }

  revokeAll(exceptId = ""): void {
    this.revokeWhere(ne(sessions.id, exceptId));
  }

  /**
   * Registers `listener`, called whenever this process revokes a session, so that open streams can revalidate theirs.
   * Returns an unsubscribe function.
   */
  onRevoke(listener: () => void): () => void {
    this.revocationListeners.add(listener);
    return () => this.revocationListeners.delete(listener);
  }

  private revokeWhere(condition: SQL): void {
    const { db } = this;
    const now = Date.now();
    db.transaction(() => {
      // Deletes revocations older than `SESSION_IDLE_TIMEOUT_MS`, whose cookies have expired.
      db.delete(revokedSessions)
        .where(lt(revokedSessions.revokedAt, now - SESSION_IDLE_TIMEOUT_MS))
        .run();
      for (const { tokenHash } of db.delete(sessions).where(condition).returning().all())
        db.insert(revokedSessions).values({ tokenHash, revokedAt: now }).onConflictDoNothing().run();
    });
    for (const listener of this.revocationListeners) listener();
  }

  private updateLastUsedAt(id: string): boolean {
    try {
      this.db.update(sessions).set({ lastUsedAt: Date.now() }).where(eq(sessions.id, id)).run();
      return true;
    } catch {
      // Ignores write errors, so that a full disk does not block read-only requests.
      return false;
    }
  }
}
