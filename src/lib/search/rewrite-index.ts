import type SQLite from "better-sqlite3";

/**
 * Merges the full-text index `indexName` into one segment, dropping deleted rows. With `pageCount`, writes only that
 * many pages.
 */
export function rewriteIndex(client: SQLite.Database, indexName: string, pageCount?: number): void {
  client.transaction(() => {
    // FTS5 adds a level whenever it rewrites a single segment, and cannot read an index with over 2,000 levels. The
    // dummy row creates a second segment.
    client.exec(
      `insert into ${indexName} (rowid, terms) values (0, 'spare'); delete from ${indexName} where rowid = 0`,
    );
    client.exec(
      `insert into ${indexName} (${indexName}, rank) values (${pageCount ? `'merge', -${pageCount}` : "'optimize', null"})`,
    );
  })();
}
