import type { Database } from "../db/database";

/** Above this number of matches, scoring is too slow and not selective, so matches are ordered by date only. */
export const MAX_RANKED_MATCHES = 2000;
const WINDOW_GROWTH_FACTOR = 4;

/**
 * Number of top-ranked matches listed before the `PROMOTED_NEWEST_COUNT` newest matches, which are on the first page
 * regardless of their score.
 */
const LEADING_BEST_COUNT = 7;
const PROMOTED_NEWEST_COUNT = 3;

const IS_NOT_DELETED = "conversation_id not in (select id from conversations where deleted_at is not null)";
// An import inserts old messages last, so `seq` alone does not give their order in time.
const NEWEST_FIRST = "created_at desc, seq desc";

type MatchParameters = { match: string; limit: number };

const prepareStatements = ({ $client: client }: Database) => ({
  // Selects the number of rows that the last `MAX_RANKED_MATCHES` matches span. Returns no row if there are no further
  // matches.
  measureSpan: client
    .prepare<[string], number>(
      `select (select max(seq) from messages) - rowid from message_search where message_search match ?
       order by rowid desc limit 1 offset ${MAX_RANKED_MATCHES}`,
    )
    .pluck(),
  countMatches: client
    .prepare<[string], number>("select count(*) from message_search where message_search match ?")
    .pluck(),
  rankMatches: client
    .prepare<MatchParameters, number>(
      `with matches as materialized (
         select seq, rank, created_at from message_search cross join messages on seq = message_search.rowid
         where message_search match @match and ${IS_NOT_DELETED}
       )
       select * from (select seq from matches order by ${NEWEST_FIRST} limit ${PROMOTED_NEWEST_COUNT})
       union all
       select * from (select seq from matches order by rank, ${NEWEST_FIRST} limit @limit)`,
    )
    .pluck(),
  sortAllMatches: client
    .prepare<MatchParameters, number>(
      `select seq from message_search cross join messages on seq = message_search.rowid
       where message_search match @match and ${IS_NOT_DELETED} order by ${NEWEST_FIRST} limit @limit`,
    )
    .pluck(),
  // The unary plus keeps SQLite from running one full-text query for each row of `recent`.
  sortRecentMatches: client
    .prepare<MatchParameters & { windowSize: number }, number>(
      `with recent as materialized (select seq from messages order by ${NEWEST_FIRST} limit @windowSize)
       select seq from message_search cross join messages on seq = message_search.rowid
       where message_search match @match and +message_search.rowid in recent and ${IS_NOT_DELETED}
         and message_search.rowid between (select min(seq) from recent) and (select max(seq) from recent)
       order by ${NEWEST_FIRST} limit @limit`,
    )
    .pluck(),
});

/** Orders the messages that match a full-text expression. */
export class MessageRanker {
  private readonly statements;

  constructor(database: Database) {
    this.statements = prepareStatements(database);
  }

  /**
   * Returns the `seq` of up to `limit` messages that match `matchExpression`, best first. A higher `limit` only
   * appends.
   */
  findBestMatches(matchExpression: string, limit: number): number[] {
    const rowSpan = this.statements.measureSpan.get(matchExpression);
    if (rowSpan !== undefined) return this.findNewestMatches({ match: matchExpression, limit }, rowSpan);
    const rows = this.statements.rankMatches.all({
      match: matchExpression,
      limit: Math.max(limit, LEADING_BEST_COUNT),
    });
    // `rows` has the newest matches, then the ranked matches. With fewer than `PROMOTED_NEWEST_COUNT` matches, each
    // group is half of `rows`.
    const newestMatches = rows.slice(0, Math.min(PROMOTED_NEWEST_COUNT, rows.length / 2));
    const rankedMatches = rows.slice(newestMatches.length);
    return [...new Set([...rankedMatches.slice(0, LEADING_BEST_COUNT), ...newestMatches, ...rankedMatches])].slice(
      0,
      limit,
    );
  }

  /** Searches a growing window of the newest messages, until sorting all matches by date is cheaper. */
  private findNewestMatches(parameters: MatchParameters, rowSpan: number): number[] {
    const { sortRecentMatches, sortAllMatches, countMatches } = this.statements;
    // The initial `windowSize` is twice the number of messages that are expected to contain `limit` matches.
    let windowSize = Math.ceil((2 * parameters.limit * rowSpan) / MAX_RANKED_MATCHES);
    let matchCount: number | undefined;
    do {
      const sequenceNumbers = sortRecentMatches.all({ ...parameters, windowSize });
      if (sequenceNumbers.length === parameters.limit) return sequenceNumbers;
      matchCount ??= countMatches.get(parameters.match) ?? 0;
      windowSize *= WINDOW_GROWTH_FACTOR;
    } while (windowSize < matchCount);
    return sortAllMatches.all(parameters);
  }
}
