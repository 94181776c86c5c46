import { and, asc, between, desc, eq, getTableColumns, inArray, isNull, sql } from "drizzle-orm";
import type { Role } from "@/protocol/conversation";
import { estimateTokens, TOKENS_PER_MESSAGE } from "@/protocol/token-estimate";
import type { Database } from "../db/database";
import { buildInCondition } from "../db/in-condition";
import { prepareInsert } from "../db/prepare-insert";
import { sanitizeText } from "../db/sanitize-text";
import { appendChunksSql, savedTextSql } from "./chunk-sql";
import { AppError } from "../core/errors";
import { messages, type MessageRow } from "./tables";

/**
 * Builds a recursive CTE `path` of the message `@id` and its ancestors, nearest first. SQLite produces the rows lazily.
 */
const buildAncestorsSql = (columns: string) => `
  with recursive path as (
    select parent_id, ${columns} from messages where id = @id
    union all
    select m.parent_id, ${columns.replace(/\w+/g, "m.$&")} from messages m join path on m.id = path.parent_id
  )`;

const SAVED_COLUMNS = { ...getTableColumns(messages), text: savedTextSql };

type PathMessage = Pick<
  MessageRow,
  "id" | "depth" | "role" | "text" | "tokens" | "fileTokens" | "ancestorTokenCount" | "createdAt"
>;

// A path row as a tuple, because the SQLite driver builds arrays faster than objects and each send request reads
// hundreds of rows.
type PathRow = [
  id: string,
  depth: number,
  role: Role,
  text: string,
  tokens: number,
  fileTokens: number,
  ancestorTokenCount: number,
  createdAt: number,
];

export const getCumulativeTokenCount = (message: MessageRow) =>
  message.ancestorTokenCount + message.tokens + message.fileTokens + TOKENS_PER_MESSAGE;

export class MessageTree {
  private readonly addQuery;
  private readonly findQuery;
  private readonly historyQuery;
  private readonly pathQuery;
  private readonly leafQuery;
  private readonly selectBranchQuery;
  private readonly deleteBranchQuery;
  private readonly recountQuery;

  constructor(private readonly db: Database) {
    const client = db.$client;
    const { seq: _, ...columns } = getTableColumns(messages);
    this.addQuery = prepareInsert<Omit<MessageRow, "seq">>(db, messages, columns);
    this.findQuery = db
      .select(SAVED_COLUMNS)
      .from(messages)
      .where(eq(messages.id, sql.placeholder("id")))
      .prepare();
    this.historyQuery = client
      .prepare<{ id: string }, PathRow>(
        `${buildAncestorsSql("id, depth, role, text, tokens, file_tokens, tokens_above, created_at")}
       select id, depth, role, ${appendChunksSql("path", "text")} text, tokens, file_tokens, tokens_above, created_at from path`,
      )
      .raw();
    this.pathQuery = client
      .prepare<{ id: string; skip: number; count: number }, number>(
        `${buildAncestorsSql("seq")} select seq from path limit @count offset @skip`,
      )
      .pluck();
    this.selectBranchQuery = client.prepare<{ id: string; now: number }>(
      `${buildAncestorsSql("seq, conversation_id, depth")}
       update messages set chosen_at = @now where seq in (
         select seq from path where exists (
           select 1 from messages m where m.conversation_id = path.conversation_id and m.depth = path.depth and m.seq != path.seq
         )
       )`,
    );
    this.deleteBranchQuery = client
      .prepare<[string], string>(
        `with recursive branch(id) as (select ? union all select m.id from messages m join branch on m.parent_id = branch.id)
         delete from messages where id in branch returning id`,
      )
      .pluck();
    this.recountQuery = client.prepare<{ id: string }>(
      `with recursive branch(id, above, size) as (
         select id, tokens_above, tokens + file_tokens from messages where id = @id
         union all
         select m.id, above + size + ${TOKENS_PER_MESSAGE}, m.tokens + m.file_tokens
         from messages m join branch on m.parent_id = branch.id
       )
       update messages set tokens_above = (select above from branch where branch.id = messages.id)
       where id in (select id from branch where id != @id)`,
    );
    this.leafQuery = client
      .prepare<[string], string>(
        `with recursive descent(id, steps) as (
           select ?, 0
           union all
           select (select id from messages where parent_id = descent.id order by chosen_at desc, seq desc limit 1), steps + 1
           from descent where id is not null
         )
         select id from descent where id is not null order by steps desc limit 1`,
      )
      .pluck();
  }

  find(id: string): MessageRow | undefined {
    return this.findQuery.get({ id });
  }

  get(id: string): MessageRow {
    const row = this.find(id);
    if (!row) throw new AppError("NOT_FOUND", "That message does not exist, or was deleted.");
    return row;
  }

  findMany(ids: string[]): Map<string, MessageRow> {
    return new Map(
      this.db
        .select(SAVED_COLUMNS)
        .from(messages)
        .where(buildInCondition(messages.id, ids))
        .all()
        .map((row) => [row.id, row]),
    );
  }

  add(message: {
    id: string;
    conversationId: string;
    parent: MessageRow | null;
    role: Role;
    text: string;
    createdAt?: number;
    selectedAt?: number;
    fileTokens?: number;
    pinned?: boolean;
  }): MessageRow {
    const { parent } = message;
    const text = sanitizeText(message.text);
    const now = Date.now();
    const row: Omit<MessageRow, "seq"> = {
      id: message.id,
      conversationId: message.conversationId,
      role: message.role,
      fileTokens: message.fileTokens ?? 0,
      pinned: message.pinned ?? false,
      text,
      parentId: parent?.id ?? null,
      depth: parent ? parent.depth + 1 : 0,
      tokens: estimateTokens(text),
      ancestorTokenCount: parent ? getCumulativeTokenCount(parent) : 0,
      createdAt: message.createdAt ?? now,
      selectedAt: message.selectedAt ?? now,
    };
    return { ...row, seq: this.addQuery(row) };
  }

  /**
   * Replaces the text and token count of `id`. Used when a generation ends, and when an import appends a note about a
   * missing file.
   */
  setText(id: string, text: string): void {
    this.db
      .update(messages)
      .set({ text: sanitizeText(text), tokens: estimateTokens(text) })
      .where(eq(messages.id, id))
      .run();
  }

  /** Updates `ancestorTokenCount` of the descendants of `id`, which may have been added before its token count was final. */
  recountDescendantTokens(id: string): void {
    this.recountQuery.run({ id });
  }

  addFileTokens(id: string, tokens: number): void {
    this.db
      .update(messages)
      .set({ fileTokens: sql`file_tokens + ${tokens}` })
      .where(eq(messages.id, id))
      .run();
  }

  /**
   * Yields `leafId` and its ancestors, nearest first. The database connection cannot write until the iterator is
   * exhausted or closed.
   */
  *iterateAncestors(leafId: string | null): Generator<PathMessage> {
    if (!leafId) return;
    for (const [id, depth, role, text, tokens, fileTokens, ancestorTokenCount, createdAt] of this.historyQuery.iterate({
      id: leafId,
    }))
      yield { id, depth, role, text, tokens, fileTokens, ancestorTokenCount, createdAt };
  }

  /** Returns the messages from `minDepth` to `maxDepth` (inclusive) on the path to `leaf`, oldest first. */
  getPath(leaf: MessageRow, minDepth: number, maxDepth: number): MessageRow[] {
    const sequenceNumbers = this.pathQuery.all({
      id: leaf.id,
      skip: leaf.depth - maxDepth,
      count: maxDepth - minDepth + 1,
    });
    return this.db
      .select(SAVED_COLUMNS)
      .from(messages)
      .where(buildInCondition(messages.seq, sequenceNumbers))
      .orderBy(asc(messages.seq))
      .all();
  }

  /** Returns the ids of all messages from `minDepth` to `maxDepth` (inclusive), grouped by parent id, oldest first. */
  groupIdsByParent(conversationId: string, minDepth: number, maxDepth: number): Map<string | null, string[]> {
    const rows = this.db
      .select({ id: messages.id, parentId: messages.parentId })
      .from(messages)
      .where(and(eq(messages.conversationId, conversationId), between(messages.depth, minDepth, maxDepth)))
      .orderBy(asc(messages.depth), asc(messages.seq))
      .all();
    const groups = new Map<string | null, string[]>();
    for (const { id, parentId } of rows) {
      const group = groups.get(parentId);
      if (group) group.push(id);
      else groups.set(parentId, [id]);
    }
    return groups;
  }

  /** Returns the children of `parentId`, or the root messages if it is null, oldest first. */
  listChildren(conversationId: string, parentId: string | null): Pick<MessageRow, "id" | "role" | "selectedAt">[] {
    const rootCondition = and(
      eq(messages.conversationId, conversationId),
      eq(messages.depth, 0),
      isNull(messages.parentId),
    );
    return this.db
      .select({ id: messages.id, role: messages.role, selectedAt: messages.selectedAt })
      .from(messages)
      .where(parentId ? eq(messages.parentId, parentId) : rootCondition)
      .orderBy(asc(messages.seq))
      .all();
  }

  isOnPath({ id, depth }: Pick<MessageRow, "id" | "depth">, leaf: MessageRow): boolean {
    if (depth > leaf.depth) return false;
    // Fast path: if `depth` has only one message, every path contains it.
    const ids = [...this.groupIdsByParent(leaf.conversationId, depth, depth).values()].flat();
    return (ids.length === 1 ? ids[0] : this.getPath(leaf, depth, depth)[0]?.id) === id;
  }

  setPinned(id: string, isPinned: boolean): void {
    this.db.update(messages).set({ pinned: isPinned }).where(eq(messages.id, id)).run();
  }

  /**
   * Marks `id` and its ancestors as selected among their siblings. Returns the most recently selected leaf in the
   * subtree of `id`.
   */
  selectBranch(id: string): string {
    this.selectBranchQuery.run({ id, now: Date.now() });
    return this.leafQuery.get(id) ?? id;
  }

  /** Deletes the message `id` and its descendants, and returns their ids. */
  deleteBranch(id: string): string[] {
    return this.deleteBranchQuery.all(id);
  }

  /**
   * Deletes up to `count` messages of the conversation, deepest first, so that no parent is deleted before its
   * children.
   */
  deleteDeepestMessages(conversationId: string, count: number): void {
    const deepestMessagesQuery = this.db
      .select({ seq: messages.seq })
      .from(messages)
      .where(eq(messages.conversationId, conversationId))
      .orderBy(desc(messages.depth))
      .limit(count);
    this.db.delete(messages).where(inArray(messages.seq, deepestMessagesQuery)).run();
  }
}
