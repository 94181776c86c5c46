import { eq, sql } from "drizzle-orm";
import type { ContextReport } from "@/protocol/context-preview";
import type { Database } from "../db/database";
import type { MessageTree } from "./message-tree";
import { summaries, type MessageRow, type SummaryRow } from "./tables";

export class SummaryStore {
  private readonly rankedSummariesQuery;
  private readonly summaryQuery;

  constructor(
    private readonly db: Database,
    private readonly messageTree: MessageTree,
  ) {
    const lastDepth = sql.placeholder("lastDepth");
    this.rankedSummariesQuery = db
      .select({ id: summaries.messageId, depth: summaries.depth })
      .from(summaries)
      .where(eq(summaries.conversationId, sql.placeholder("conversationId")))
      .orderBy(sql`depth < ${lastDepth}`, sql`abs(depth - ${lastDepth})`)
      .prepare();
    this.summaryQuery = db
      .select()
      .from(summaries)
      .where(eq(summaries.messageId, sql.placeholder("id")))
      .prepare();
  }

  /**
   * Returns the shallowest summary on the path to `leaf` that covers all depths less than `firstDepth`, or else the
   * deepest summary on that path.
   */
  find(leaf: MessageRow, firstDepth: number): ContextReport["summary"] {
    const bestMatch = this.rankedSummariesQuery
      .all({ conversationId: leaf.conversationId, lastDepth: firstDepth - 1 })
      .find((message) => this.messageTree.isOnPath(message, leaf));
    const row = bestMatch && this.summaryQuery.get({ id: bestMatch.id });
    return row ? { text: row.text, modelName: row.modelName, lastDepth: row.depth } : null;
  }

  insert(summary: SummaryRow): void {
    this.db.insert(summaries).values(summary).onConflictDoNothing().run();
  }

  /**
   * Copies summaries to a fork, so that they are not generated and billed again. `copyIds` maps each source message id
   * to the id of its copy.
   */
  copy(sourceConversationId: string, conversationId: string, copyIds: Map<string, string>): void {
    const rows = this.db.select().from(summaries).where(eq(summaries.conversationId, sourceConversationId)).all();
    for (const summary of rows) {
      const messageId = copyIds.get(summary.messageId);
      if (messageId) this.insert({ ...summary, conversationId, messageId });
    }
  }
}
