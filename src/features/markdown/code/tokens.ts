/** Token kinds that the stylesheet distinguishes, either by shade and weight or by color. */
export const TOKEN_KINDS = ["plain", "comment", "keyword", "string", "number", "name", "added", "removed"] as const;
export type TokenKind = (typeof TOKEN_KINDS)[number];

export type TokenLine = [text: string, kind: TokenKind][];

export interface HighlightRequest {
  /** Key under which the worker caches the grammar state after the block's last tokenized line. */
  blockId: number;
  language: string;
  lines: string[];
}

export interface HighlightResponse {
  blockId: number;
  /** Tokens of each requested line, or null if the language has no grammar. */
  lines: TokenLine[] | null;
}
