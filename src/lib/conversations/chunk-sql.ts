import { sql } from "drizzle-orm";

/** Returns SQL that concatenates `column` of `table` with the chunks that a running generation has saved. */
export const appendChunksSql = (table: string, column: "text" | "reasoning") =>
  `iif(
    exists (select 1 from generation_chunks c where c.generation_id = ${table}.id),
    ${table}.${column} || (select group_concat(c.${column}, '' order by c.seq) from generation_chunks c where c.generation_id = ${table}.id),
    ${table}.${column}
  )`;

/**
 * Select `savedTextSql` and `savedReasoningSql` instead of `messages.text` and `generations.reasoning` if a generation
 * may be running.
 */
export const savedTextSql = sql<string>`${sql.raw(appendChunksSql("messages", "text"))}`;
export const savedReasoningSql = sql<string>`${sql.raw(appendChunksSql("generations", "reasoning"))}`;
