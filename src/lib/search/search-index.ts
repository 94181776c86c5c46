import { HITS_PER_PAGE, type SearchHit } from "@/protocol/search";
import { tokenizeWords } from "@/protocol/text-normalization";
import { isPermitted } from "@/protocol/conversation-policy";
import type { Database } from "../db/database";
import { MessageRanker, MAX_RANKED_MATCHES } from "./message-ranking";
import { createSnippet } from "./snippet";
import { extractKeywords, parseQueryPhrases, extractSymbolPairs, tokenizeForIndex, type Phrase } from "./tokenizer";
import { TimeSlice } from "./time-slice";

const MAX_TITLE_HITS = 6;
const MAX_TITLE_CANDIDATES = 20;

// Minimum length of a term for prefix matching. The full-text index has a prefix index for 3 characters.
const MIN_PREFIX_LENGTH = 3;

const OPERATORS = ["and", "or", "not", "near"];
// A keyword that matches more earlier messages than this is not selective, and is ignored.
const MAX_KEYWORD_MATCHES = 8;
const MAX_KEYWORDS = 8;

interface MatchRow {
  conversationId: string;
  messageId: string;
  title: string;
  source: SearchHit["source"];
  createdAt: number;
  archived: number;
  modelName: string | null;
}

/** `phrases` are the query phrases that produced the match. */
type Match = MatchRow & { phrases: Phrase[] };

const toSearchHit = (row: MatchRow, snippet: SearchHit["snippet"]): SearchHit => ({
  conversationId: row.conversationId,
  messageId: row.messageId,
  title: row.title,
  source: row.source,
  createdAt: row.createdAt,
  modelName: row.modelName,
  archived: row.archived === 1,
  snippet,
});

/** Returns a synthetic term that cannot occur in text, which restricts a query to one conversation. */
const toConversationTerm = (conversationId: string) => `§${conversationId.replaceAll("-", "")}`;

const quotePhrase = (terms: string[]) => `"${terms.join(" ").replaceAll('"', " ")}"`;

/**
 * Full-text search over titles and all branches. The indexes store folded terms and no text; triggers remove deleted
 * rows from them.
 */
export class SearchIndex {
  private readonly upsertMessageQuery;
  private readonly temporaryFlagQuery;
  private readonly upsertTitleQuery;
  private readonly ranker;
  private readonly messageDetailsQuery;
  private readonly messageTextQuery;
  private readonly titleMatchesQuery;
  private readonly exceedsRankLimitQuery;
  private readonly earlierMatchesQuery;

  constructor(database: Database) {
    const client = database.$client;
    this.upsertMessageQuery = client.prepare<[number, string]>(
      "insert or replace into message_search(rowid, terms) values (?, ?)",
    );
    this.temporaryFlagQuery = client
      .prepare<[string], number>(`select "temporary" from conversations where id = ?`)
      .pluck();
    this.upsertTitleQuery = client.prepare<[string, string]>(
      "insert or replace into title_search(rowid, terms) select seq, ? from conversations where id = ?",
    );
    this.ranker = new MessageRanker(database);
    this.messageDetailsQuery = client.prepare<[string], MatchRow>(
      `select c.id conversationId, m.id messageId, c.title, m.role source, m.created_at createdAt, c.archived,
         (select model_name from generations g where g.id = m.id) modelName
       from json_each(?) seqs cross join messages m on m.seq = seqs.value join conversations c on c.id = m.conversation_id
       order by seqs.key`,
    );
    this.messageTextQuery = client.prepare<[string], string>("select text from messages where id = ?").pluck();
    this.exceedsRankLimitQuery = client.prepare<[string]>(
      `select 1 from message_search where message_search match ? limit 1 offset ${MAX_RANKED_MATCHES}`,
    );
    this.earlierMatchesQuery = client
      .prepare<[string, number], string>(
        `select m.id from message_search cross join messages m on m.seq = message_search.rowid
         where message_search match ? and m.depth < ? limit ${MAX_KEYWORD_MATCHES + 1}`,
      )
      .pluck();
    this.titleMatchesQuery = client.prepare<[string, number], MatchRow>(
      `select c.id conversationId, c.leaf_id messageId, c.title, 'title' source, c.updated_at createdAt, c.archived, null modelName
       from title_search cross join conversations c on c.seq = title_search.rowid
       where title_search match ? and c.deleted_at is null and c.leaf_id is not null
       order by rank, c.updated_at desc limit ?`,
    );
  }

  /**
   * Indexes a message if its conversation may be indexed. Passing `terms` lets the caller tokenize before it takes
   * the write lock.
   */
  indexMessage(
    { seq, conversationId, text }: { seq: number; conversationId: string; text: string },
    terms = tokenizeForIndex(text),
  ): void {
    if (this.canIndex(conversationId))
      this.upsertMessageQuery.run(seq, `${terms} ${toConversationTerm(conversationId)}`);
  }

  /** Returns the ids of messages at depths less than `depth` that share rare keywords with `prompt`, best first. */
  findRelevantMessageIds(prompt: string, conversationId: string, depth: number): string[] {
    const keywords = [...new Set(extractKeywords(prompt))].sort((a, b) => b.length - a.length).slice(0, MAX_KEYWORDS);
    const scores = new Map<string, number>();
    for (const keyword of keywords) {
      const ids = this.earlierMatchesQuery.all(
        `${quotePhrase([keyword])} ${quotePhrase([toConversationTerm(conversationId)])}`,
        depth,
      );
      if (ids.length <= Math.min(MAX_KEYWORD_MATCHES, 1 + depth / 4))
        for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + 1 / ids.length);
    }
    return [...scores].sort(([, a], [, b]) => b - a).map(([id]) => id);
  }

  indexTitle(conversationId: string, title: string): void {
    if (this.canIndex(conversationId)) this.upsertTitleQuery.run(tokenizeForIndex(title), conversationId);
  }

  private canIndex(conversationId: string): boolean {
    return isPermitted("index", { temporary: Boolean(this.temporaryFlagQuery.get(conversationId)) });
  }

  /**
   * Returns whether to match the last term as a prefix. A prefix query reads every occurrence of every completion,
   * which is slow and not selective if the term is shorter than `MIN_PREFIX_LENGTH` or the exact query already exceeds
   * `MAX_RANKED_MATCHES`.
   */
  private shouldUsePrefixMatch(phrases: Phrase[]): boolean {
    const lastTerm = phrases.at(-1)?.at(-1) ?? "";
    return lastTerm.length >= MIN_PREFIX_LENGTH && !this.exceedsRankLimitQuery.get(phrases.map(quotePhrase).join(" "));
  }

  /** Returns the hits of `search` with their snippets. Scanning long messages yields, and `signal` cancels it. */
  async searchWithSnippets(query: string, limit?: number, signal?: AbortSignal): Promise<SearchHit[]> {
    const timeSlice = new TimeSlice(signal);
    const hits: SearchHit[] = [];
    for (const { phrases, ...hit } of this.search(query, limit)) {
      const text = hit.source === "title" ? hit.title : this.messageTextQuery.get(hit.messageId);
      // The message was deleted while an earlier hit was being scanned.
      if (text === undefined) continue;
      const snippet = await createSnippet(
        text,
        { text: query.trim(), phrases },
        { hasFormulas: hit.source === "assistant", timeSlice },
      );
      hits.push(toSearchHit(hit, snippet));
    }
    return hits;
  }

  /** Returns the matching titles, then up to `limit` messages. Reads no message text. */
  search(query: string, limit = HITS_PER_PAGE): Match[] {
    const phrases = parseQueryPhrases(query);
    const hits = this.findMatches(phrases, query, limit);
    // If nothing matches, retries without operator words and without a last term shorter than `MIN_PREFIX_LENGTH`.
    const requiredPhrases = phrases.filter(
      ([term = "", secondTerm], index) =>
        !OPERATORS.includes(term) && (index < phrases.length - 1 || secondTerm || term.length >= MIN_PREFIX_LENGTH),
    );
    return hits.length > 0 || requiredPhrases.length === 0 || requiredPhrases.length === phrases.length
      ? hits
      : this.findMatches(requiredPhrases, query, limit);
  }

  private findMessages(matchExpression: string, limit: number): MatchRow[] {
    return this.messageDetailsQuery.all(JSON.stringify(this.ranker.findBestMatches(matchExpression, limit)));
  }

  /** Returns messages that contain all of `phrases` that their conversation's title does not contain. */
  private findMessagesByPartialTitle(phrases: Phrase[], limit: number): MatchRow[] {
    const titleRows =
      phrases.length > 1 ? this.titleMatchesQuery.all(phrases.map(quotePhrase).join(" OR "), MAX_TITLE_CANDIDATES) : [];
    const conversationExpressions = titleRows.flatMap(({ conversationId, title }) => {
      const terms = new Set(Array.from(tokenizeWords(title), ({ term }) => term));
      const remainingPhrases = phrases.filter((phrase) => !phrase.every((term) => terms.has(term)));
      return remainingPhrases.length > 0
        ? `(${[[toConversationTerm(conversationId)], ...remainingPhrases].map(quotePhrase).join(" ")})`
        : [];
    });
    return conversationExpressions.length > 0 ? this.findMessages(conversationExpressions.join(" OR "), limit) : [];
  }

  private findMatches(phrases: Phrase[], query: string, limit: number): Match[] {
    const exactExpression = phrases.map(quotePhrase).join(" ");
    // A query that ends in "+" or "#", such as "C++", is complete and is not matched as a prefix.
    const prefixExpression = exactExpression && (/[+#]$/.test(query) ? exactExpression : `${exactExpression}*`);
    const symbolPhrases = extractSymbolPairs(query).map((pair) => quotePhrase([pair]));
    // Symbol pairs affect only the order, so that a stray quote or comma cannot exclude a match.
    const buildMatchExpressions = (termExpression: string) =>
      [...new Set([[termExpression, ...symbolPhrases].join(" ").trim(), termExpression])].filter(Boolean);

    const titles = buildMatchExpressions(prefixExpression).flatMap((matchExpression) =>
      this.titleMatchesQuery.all(matchExpression, MAX_TITLE_HITS),
    );
    const messageMatches = buildMatchExpressions(
      this.shouldUsePrefixMatch(phrases) ? prefixExpression : exactExpression,
    ).flatMap((matchExpression) => this.findMessages(matchExpression, limit));
    if (messageMatches.length === 0) messageMatches.push(...this.findMessagesByPartialTitle(phrases, limit));
    const deduplicateMatches = (rows: MatchRow[], count: number) =>
      [...new Map(rows.map((hit) => [hit.messageId, hit])).values()].slice(0, count);
    return [...deduplicateMatches(titles, MAX_TITLE_HITS), ...deduplicateMatches(messageMatches, limit)].map((hit) => ({
      ...hit,
      phrases,
    }));
  }
}
