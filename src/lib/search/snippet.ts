import { findFormulas } from "@/protocol/math-rules";
import type { Snippet } from "@/protocol/search";
import { foldSearchText, tokenizeWords, type WordToken } from "@/protocol/text-normalization";
import type { Phrase } from "./tokenizer";
import { CHUNK_CHARACTERS, type TimeSlice } from "./time-slice";

const LEAD_CHARACTERS = 36;
const SNIPPET_CHARACTERS = 170;
/** The overlap around a chunk or a snippet, in characters. Longer than any query and than most formulas. */
const CONTEXT_CHARACTERS = 1200;

const TABLE_SYNTAX_PATTERN = /^[ |:-]+$|^\||\|$/gm;
const MARKDOWN_SYNTAX_PATTERN =
  /\*\*|`+|^#+ |\]\(http[^)\s]*\)|\[(?=[^\]]*\]\(http)|<\/?(?:su[bp]|kbd|mark|u)>|^:::\w*(?:\{.*)?$/gm;
const BLOCK_TAG_PATTERN = /<br ?\/?>|<\/?(?:details|summary)>/g;
/** Replaces a formula while markup is removed from the surrounding text. Stored text never contains NUL. */
const FORMULA_PLACEHOLDER = "\0";

type Span = { start: number; end: number };

export interface SnippetQuery {
  text: string;
  phrases: Phrase[];
}

/**
 * Yields the spans of `phrases` in `text`. The last phrase is matched as a prefix, because the user may still be typing
 * it.
 */
function* iterateOccurrences(text: string, phrases: Phrase[]): Generator<Span & { phrase: Phrase }> {
  const maxPhraseLength = Math.max(...phrases.map(({ length }) => length));
  const recentWords: WordToken[] = [];
  for (const word of tokenizeWords(text)) {
    recentWords.push(word);
    if (recentWords.length > maxPhraseLength) recentWords.shift();
    for (const phrase of phrases) {
      const candidateWords = recentWords.slice(-phrase.length);
      const matchesTerm = (term: string, index: number) =>
        phrase === phrases.at(-1) ? candidateWords[index]?.term.startsWith(term) : candidateWords[index]?.term === term;
      if (candidateWords[0] && phrase.every(matchesTerm))
        yield { start: candidateWords[0].start, end: word.end, phrase };
    }
  }
}

/** Returns whether `text` may contain one of `phrases`. Several times faster than splitting `text` into words. */
function mayContainAny(text: string, phrases: Phrase[]): boolean {
  const patterns = phrases.map((phrase) => {
    const termsPattern = phrase.map((term) => RegExp.escape(term)).join("[^]{0,8}?");
    return /^[a-z\d]/.test(phrase[0] ?? "") ? `(?<![a-z\\d])${termsPattern}` : termsPattern;
  });
  return new RegExp(patterns.join("|")).test(foldSearchText(text));
}

/** Returns the offset of the query's longest phrase in `source`, or else of another of its phrases, or else 0. */
async function findAnchor(source: string, { text, phrases }: SnippetQuery, timeSlice: TimeSlice): Promise<number> {
  const longestPhrase = phrases.toSorted((a, b) => b.join("").length - a.join("").length)[0];
  if (!longestPhrase) return Math.max(0, source.indexOf(text));
  let fallbackOffset: number | undefined;
  for (let offset = 0; offset < source.length; offset += CHUNK_CHARACTERS) {
    await timeSlice.yieldIfElapsed();
    // A chunk overlaps its neighbors, so that no word is cut at either end of the range that it covers.
    const chunkStart = Math.max(0, offset - CONTEXT_CHARACTERS);
    const chunk = source.slice(chunkStart, offset + CHUNK_CHARACTERS + CONTEXT_CHARACTERS);
    const targetPhrases = fallbackOffset === undefined ? phrases : [longestPhrase];
    if (source.length > CHUNK_CHARACTERS && !mayContainAny(chunk, targetPhrases)) continue;
    for (const { start, phrase } of iterateOccurrences(chunk, phrases)) {
      if (chunkStart + start < offset) continue;
      if (phrase === longestPhrase) return chunkStart + start;
      fallbackOffset ??= chunkStart + start;
    }
  }
  return fallbackOffset ?? 0;
}

/** Returns the formulas that overlap `range`, with their offsets in `source`. */
function findOverlappingFormulas(source: string, range: Span): (Span & { tex: string })[] {
  const minOffset = Math.max(0, range.start - CONTEXT_CHARACTERS);
  // Starts at a paragraph boundary, where the next "$" cannot be a closing delimiter.
  const contextStart = minOffset && minOffset + Math.max(0, source.slice(minOffset, range.start).indexOf("\n\n"));
  return findFormulas(source.slice(contextStart, range.end + CONTEXT_CHARACTERS))
    .map(({ start, end, tex }) => ({ start: contextStart + start, end: contextStart + end, tex }))
    .filter(({ start, end }) => start < range.end && end > range.start);
}

/**
 * Returns the range to show around `anchor`. It starts at a word boundary, so that a word's suffix is never marked as a
 * match.
 */
function selectRange(source: string, anchorOffset: number): Span {
  const minOffset = Math.max(0, anchorOffset - LEAD_CHARACTERS);
  const boundaryIndex = source
    .slice(minOffset, anchorOffset)
    .search(/[^a-zA-Z\d\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{M}]/u);
  const whitespaceIndex = source.slice(minOffset, anchorOffset).search(/\s/);
  const start =
    minOffset &&
    (whitespaceIndex >= 0
      ? minOffset + whitespaceIndex + 1
      : boundaryIndex >= 0
        ? minOffset + boundaryIndex
        : anchorOffset);
  return { start, end: start + SNIPPET_CHARACTERS };
}

const removeMarkup = (text: string) =>
  text
    .replace(MARKDOWN_SYNTAX_PATTERN, "")
    .replace(BLOCK_TAG_PATTERN, " ")
    .replace(TABLE_SYNTAX_PATTERN, "")
    .replaceAll(" | ", " · ");

function findMatches(text: string, query: SnippetQuery): Span[] {
  if (query.phrases.length > 0) return [...iterateOccurrences(text, query.phrases)];
  const start = text.indexOf(query.text);
  return start < 0 ? [] : [{ start, end: start + query.text.length }];
}

function markMatches(text: string, query: SnippetQuery): Snippet {
  const snippet: Snippet = [];
  let offset = 0;
  for (const { start, end } of findMatches(text, query)) {
    if (start < offset) continue;
    snippet.push({ text: text.slice(offset, start), match: false }, { text: text.slice(start, end), match: true });
    offset = end;
  }
  return [...snippet, { text: text.slice(offset), match: false }].filter((part) => part.text);
}

/** Returns an excerpt of `source` around `query`. With `hasFormulas`, each formula is a separate, untruncated part. */
export async function createSnippet(
  source: string,
  query: SnippetQuery,
  { hasFormulas, timeSlice }: { hasFormulas: boolean; timeSlice: TimeSlice },
): Promise<Snippet> {
  const range = selectRange(source, await findAnchor(source, query, timeSlice));
  // A query that has only symbols is also matched against the markup.
  const hasPhrases = query.phrases.length > 0;
  const formulas = hasFormulas && hasPhrases ? findOverlappingFormulas(source, range) : [];
  const start = Math.min(range.start, formulas[0]?.start ?? Infinity);
  const end = Math.max(range.end, formulas.at(-1)?.end ?? 0);

  const rawText = [...formulas, { start: end }]
    .map((nextSpan, index) => source.slice(formulas[index - 1]?.end ?? start, nextSpan.start))
    .join(FORMULA_PLACEHOLDER);
  const plainText = (hasPhrases ? removeMarkup(rawText) : rawText).replace(/\s+/g, " ").toWellFormed().normalize("NFC");
  return `${start > 0 ? "…" : ""}${plainText}${end < source.length ? "…" : ""}`
    .split(FORMULA_PLACEHOLDER)
    .flatMap((text, index): Snippet => {
      const tex = formulas[index]?.tex;
      const parts = markMatches(text, query);
      return tex ? [...parts, { text: tex, match: findMatches(tex, query).length > 0, formula: true }] : parts;
    });
}
