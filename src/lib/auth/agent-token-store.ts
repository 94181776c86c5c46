import { randomUUID } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { AGENT_TOKEN_PREFIX, type AgentToken, DEFAULT_TOKEN_CAP_USD } from "@/protocol/agents";
import { isConfirmedKey, selectConfirmedKey } from "./confirmation";
import { hashToken, generateToken } from "./tokens";
import type { Database } from "../db/database";
import { AppError } from "../core/errors";
import { agentTokens } from "./tables";

const LAST_USED_UPDATE_INTERVAL_MS = 60_000;

const toAgentToken = (row: typeof agentTokens.$inferSelect): AgentToken => ({
  id: row.id,
  name: row.name,
  dailyCapUsd: row.dailyCapUsd,
  holding: row.approvalRequired,
  createdAt: row.createdAt,
  lastUsedAt: row.lastUsedAt,
  confirmed: isConfirmedKey(row.tokenHash),
});

/** Stores the tokens that authenticate `/v1` requests and no other route. Only the hash of each token is stored. */
export class AgentTokenStore {
  private readonly findByHashQuery;

  constructor(private readonly db: Database) {
    this.findByHashQuery = db
      .select()
      .from(agentTokens)
      .where(eq(agentTokens.tokenHash, sql.placeholder("hash")))
      .prepare();
  }

  list(): AgentToken[] {
    return this.db.select().from(agentTokens).orderBy(agentTokens.createdAt).all().map(toAgentToken);
  }

  /** Creates a token and returns its secret, which is not stored. */
  create(name: string, dailyCapUsd: number | null = DEFAULT_TOKEN_CAP_USD): string {
    const secret = AGENT_TOKEN_PREFIX + generateToken();
    const row: typeof agentTokens.$inferInsert = {
      id: randomUUID(),
      name,
      tokenHash: hashToken(secret),
      dailyCapUsd,
      createdAt: Date.now(),
    };
    if (this.db.insert(agentTokens).values(row).onConflictDoNothing().run().changes === 0)
      throw new AppError("CONFLICT", `There is a token named "${name}" already. Revoke it, or choose another name.`);
    return secret;
  }

  /** Replaces the secret of the token `id` and returns it. The token's budget and usage are unchanged. */
  rotateSecret(id: string): string {
    const secret = AGENT_TOKEN_PREFIX + generateToken();
    this.updateRow(id, { tokenHash: hashToken(secret) });
    return secret;
  }

  /** Enables the token `id` after it was restored from a backup. */
  confirm(id: string): void {
    const tokenHash = selectConfirmedKey(agentTokens.tokenHash);
    this.db.update(agentTokens).set({ tokenHash }).where(eq(agentTokens.id, id)).run();
  }

  find(secret: string): AgentToken | undefined {
    const row = this.findByHashQuery.get({ hash: hashToken(secret) });
    return row && toAgentToken(row);
  }

  recordUse({ id, lastUsedAt }: AgentToken): void {
    if (Date.now() - (lastUsedAt ?? 0) > LAST_USED_UPDATE_INTERVAL_MS)
      this.db.update(agentTokens).set({ lastUsedAt: Date.now() }).where(eq(agentTokens.id, id)).run();
  }

  update(id: string, changes: Partial<Pick<AgentToken, "dailyCapUsd" | "holding">>): void {
    this.updateRow(id, { dailyCapUsd: changes.dailyCapUsd, approvalRequired: changes.holding });
  }

  revoke(id: string): void {
    this.db.delete(agentTokens).where(eq(agentTokens.id, id)).run();
  }

  private updateRow(id: string, changes: Partial<typeof agentTokens.$inferInsert>): void {
    // Sets `id` too, because Drizzle rejects an update without values.
    const updateResult = this.db
      .update(agentTokens)
      .set({ id, ...changes })
      .where(eq(agentTokens.id, id))
      .run();
    if (updateResult.changes === 0) throw new AppError("NOT_FOUND", "That token does not exist, or was revoked.");
  }
}

export function throwInvalidTokenError(): never {
  throw new AppError(
    "UNAUTHENTICATED",
    'This needs an agent token that has not been revoked. Make one in Settings, or with "spchat token create NAME". After a restore, confirm the token in Settings.',
  );
}
