/**
 * An excerpt split into matching and non-matching segments. The `text` of a `formula` segment is TeX, without
 * delimiters.
 */
export type Snippet = { text: string; match: boolean; formula?: true }[];

export interface SearchHit {
  conversationId: string;
  /** Id of the matching message. For a title match, the id of the conversation's newest message. */
  messageId: string;
  title: string;
  /** Whether the query matched the title, a user message or an assistant message. */
  source: "title" | "user" | "assistant";
  /** Name of the model, if the match is in an assistant message. */
  modelName: string | null;
  snippet: Snippet;
  createdAt: number;
  archived: boolean;
}

export const MAX_QUERY_CHARACTERS = 500;
export const HITS_PER_PAGE = 30;
export const MAX_HITS = 300;
