// A conversation's cost is attributed to its current project. When the conversation is purged, the project name is
// stored in its ledger entries.
import { and, eq, isNull, sql } from "drizzle-orm";
import type { Database } from "../db/database";
import { generationUsage as usage } from "./tables";

export function assignLedgerProject(db: Database, conversationId: string, projectName: string): void {
  // The condition on `refused` lets SQLite use the index `usage_by_conversation`.
  const conversationCondition = and(sql`refused in (0, 1)`, eq(usage.conversationId, conversationId));
  db.update(usage).set({ project: projectName }).where(conversationCondition).run();
}

/**
 * Renames the project `previousName` in chat ledger entries. Agent entries are unchanged, because their projects are
 * directories.
 */
export function renameLedgerProject(db: Database, previousName: string, name: string): void {
  const projectCondition = and(eq(usage.project, previousName), isNull(usage.source));
  db.update(usage).set({ project: name }).where(projectCondition).run();
}
