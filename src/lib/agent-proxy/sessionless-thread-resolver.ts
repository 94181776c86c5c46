import { randomUUID } from "node:crypto";
import { desc, eq, lt } from "drizzle-orm";
import type { Block, ApiFormatName } from "@/protocol/xray";
import type { Database } from "../db/database";
import type { RetryingWriteQueue } from "../db/retrying-write-queue";
import { readHistory, type HistoryItem } from "../api-formats/history";
import type { RequestBody } from "../api-formats/request-body";
import { computeDigest, parseResponseEvents, API_FORMATS } from "../api-formats/api-formats";
import { createThreadId } from "./request-identity";
import { THREAD_STATE_RETENTION_MS } from "./saved-edit-store";
import { threadHistories } from "./tables";

type HistoryRow = typeof threadHistories.$inferSelect;

export interface ThreadAssignment {
  threadId: string;
  /** Call when the request has ended. Pass `response` only if the request completed. */
  recordResponse?: (response?: Buffer) => void;
}

const MAX_PREFIXES_SEARCHED = 50;

function hashReply(blocks: Block[]): string | null {
  const firstBlock = blocks.find(({ kind, text }) => kind === "call" || (kind === "text" && text.trim() !== ""));
  if (!firstBlock) return null;
  return computeDigest(firstBlock.kind === "call" ? [firstBlock.id, firstBlock.name] : firstBlock.text.trim());
}

/**
 * Assigns threads to the requests of clients that send no session id, such as the plain SDKs. A request continues the
 * thread whose earlier request and reply are a prefix of its history. Any other request starts a thread, unless it is a
 * retry.
 */
export class SessionlessThreadResolver {
  constructor(private readonly dependencies: { db: Database; writeQueue: RetryingWriteQueue }) {}

  assignThread(tokenId: string, formatName: ApiFormatName, body: RequestBody): ThreadAssignment {
    const parsedBody = body.parse();
    const history = readHistory(formatName, parsedBody);
    const { system, messages } = API_FORMATS[formatName].readPrompt(parsedBody);
    const systemHash = computeDigest(system);
    const historyHash = computeDigest([tokenId, history.at(-1)?.historyHash]);
    const hasReply = history.some(({ role }) => role === "assistant");
    const threadId =
      this.findRows(historyHash).find((row) => row.state === "unanswered" && row.systemHash === systemHash)?.threadId ??
      this.continueThread(tokenId, history, systemHash) ??
      (hasReply ? this.findUnusedId(createThreadId(tokenId, computeDigest(messages[0]))) : undefined) ??
      randomUUID();
    const row = { historyHash, threadId, systemHash };
    this.saveRow({ ...row, replyHash: null, state: "running" });
    return {
      threadId,
      recordResponse: (response) => {
        const replyHash = response
          ? hashReply(API_FORMATS[formatName].readResponse(parseResponseEvents(response.toString())).blocks)
          : null;
        this.saveRow({ ...row, replyHash, state: response ? "answered" : "unanswered" });
      },
    };
  }

  deleteExpired(): void {
    const { db } = this.dependencies;
    db.delete(threadHistories)
      .where(lt(threadHistories.updatedAt, Date.now() - THREAD_STATE_RETENTION_MS))
      .run();
  }

  private continueThread(tokenId: string, history: HistoryItem[], systemHash: string): string | undefined {
    const replyStartIndexes = history.flatMap(({ role }, index) =>
      role === "assistant" && history[index - 1]?.role !== "assistant" ? index : [],
    );
    for (const startIndex of replyStartIndexes.slice(-MAX_PREFIXES_SEARCHED).reverse()) {
      const replyHash = hashReply(history.slice(startIndex).flatMap(({ blocks }) => blocks));
      const computeScore = (row: HistoryRow) =>
        4 * Number(row.replyHash === replyHash) +
        2 * Number(row.state !== "continued") +
        Number(row.systemHash === systemHash);
      // A client may rewrite the reply, so a row whose `state` is not "continued" matches any reply.
      const [parentRow] = this.findRows(computeDigest([tokenId, history[startIndex]?.prefixHash]))
        .filter((row) => row.replyHash === replyHash || row.state !== "continued")
        .sort((a, b) => computeScore(b) - computeScore(a));
      if (!parentRow) continue;
      this.saveRow({ ...parentRow, replyHash, state: "continued" });
      return parentRow.threadId;
    }
    return undefined;
  }

  /**
   * Returns `threadId` if no `threadHistories` row uses it. A thread stored by release 0.1.0 has an id derived from its
   * first message; reusing that id preserves its approval setting and saved edits.
   */
  private findUnusedId(threadId: string): string | undefined {
    const row = this.dependencies.db.select().from(threadHistories).where(eq(threadHistories.threadId, threadId)).get();
    return row ? undefined : threadId;
  }

  private findRows(historyHash: string): HistoryRow[] {
    return this.dependencies.db
      .select()
      .from(threadHistories)
      .where(eq(threadHistories.historyHash, historyHash))
      .orderBy(desc(threadHistories.updatedAt))
      .all();
  }

  private saveRow(values: Omit<HistoryRow, "updatedAt">): void {
    const { db, writeQueue } = this.dependencies;
    const row = { ...values, updatedAt: Date.now() };
    writeQueue.write(`history ${row.historyHash} ${row.threadId}`, () =>
      db
        .insert(threadHistories)
        .values(row)
        .onConflictDoUpdate({ target: [threadHistories.historyHash, threadHistories.threadId], set: row })
        .run(),
    );
  }
}
