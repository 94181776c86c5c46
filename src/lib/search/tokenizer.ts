import { tokenizeWords, type WordToken } from "@/protocol/text-normalization";

// The FTS5 tokenizer splits at ASCII punctuation, so symbols are stored as their full-width equivalents.
const toFullWidth = (symbols: string) =>
  symbols.replace(/[^]/g, (symbol) => String.fromCharCode(symbol.charCodeAt(0) + 0xfee0));

/** Returns the distinct symbol pairs in `text`, such as `++` or `=>`, which distinguish "C++" from "C". */
export function extractSymbolPairs(text: string): string[] {
  const pairs = new Set<string>();
  for (const [symbolRun] of text.matchAll(/[!-/:-@[-`{-~]{2,}/g)) {
    for (let index = 0; index < symbolRun.length - 1; index++) pairs.add(symbolRun.slice(index, index + 2));
  }
  return [...pairs].map(toFullWidth);
}

const NON_ASCII_WORD_PATTERN = /(?<![a-zA-Z\d])[a-zA-Z\d]*[^\0-\x7f][^\0-/:-@[-`{-\x7f]*/g;

/** Returns the space-separated terms that the full-text index stores for `text`. */
export function tokenizeForIndex(text: string): string {
  // ASCII words are left to the FTS5 tokenizer, which splits and folds them identically and is several times faster.
  const foldedText = text
    .normalize("NFC")
    .replace(NON_ASCII_WORD_PATTERN, (nonAsciiRun) =>
      Array.from(tokenizeWords(nonAsciiRun), ({ term }) => term).join(" "),
    );
  return `${foldedText} ${extractSymbolPairs(text).join(" ")}`;
}

/**
 * The terms of one word, or of a character run in a script without spaces. A match must contain every phrase of the
 * query.
 */
export type Phrase = string[];

const MAX_PHRASES = 12;

export function parseQueryPhrases(query: string): Phrase[] {
  const phrases: Phrase[] = [];
  let previousWord: WordToken | undefined;
  for (const word of tokenizeWords(query.normalize("NFC"))) {
    if (word.isUnspacedScript && previousWord?.isUnspacedScript && previousWord.end === word.start)
      phrases.at(-1)?.push(word.term);
    else phrases.push([word.term]);
    previousWord = word;
  }
  return phrases.slice(0, MAX_PHRASES);
}

/**
 * Returns the terms of at least 4 characters in the last 2,000 characters of `prompt`, and bigrams for scripts without
 * spaces.
 */
export function extractKeywords(prompt: string): string[] {
  const tokens = [...tokenizeWords(prompt.slice(-2000).normalize("NFC"))];
  return tokens.flatMap(({ term, isUnspacedScript }, index) => {
    const nextToken = tokens[index + 1];
    return isUnspacedScript
      ? nextToken?.isUnspacedScript
        ? `${term} ${nextToken.term}`
        : []
      : term.length >= 4
        ? term
        : [];
  });
}
