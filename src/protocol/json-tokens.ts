// Operations on JSON source text. Unlike JSON.parse and JSON.stringify, they preserve large integers and escapes.

export interface Span {
  start: number;
  end: number;
}

const BACKSLASH_CHAR_CODE = 92;

/** Returns the index of the quote that closes the string literal at `openingIndex`, or -1 if it is unterminated. */
export function findClosingQuote(source: string, openingIndex: number): number {
  for (let index = source.indexOf('"', openingIndex + 1); index > 0; index = source.indexOf('"', index + 1)) {
    let backslashCount = 0;
    while (source.charCodeAt(index - 1 - backslashCount) === BACKSLASH_CHAR_CODE) backslashCount++;
    if (backslashCount % 2 === 0) return index;
  }
  return -1;
}

/** Yields the span of each token from `startIndex` on. An unterminated string extends to the end of `source`. */
export function* scanJsonTokens(source: string, startIndex = 0): Generator<Span> {
  const pattern = /["{}[\],:]|[^\s"{}[\],:]+/g;
  pattern.lastIndex = startIndex;
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    if (match[0] === '"') pattern.lastIndex = findClosingQuote(source, match.index) + 1 || source.length;
    yield { start: match.index, end: pattern.lastIndex };
  }
}

// Indentation stops increasing at depth 20, so that the output size stays linear in the input size.
const MAX_INDENT_DEPTH = 20;

/** Indents `source`, changing only the whitespace between tokens. `source` may be truncated JSON. */
export function indentJson(source: string): string {
  let output = "";
  let depth = 0;
  let previousToken = "";
  for (const { start, end } of scanJsonTokens(source)) {
    const token = source.slice(start, end);
    const followsOpeningBracket = previousToken === "{" || previousToken === "[";
    const isClosing = token === "}" || token === "]";
    depth = Math.max(0, depth + Number(followsOpeningBracket) - Number(isClosing));
    const startsLine = previousToken === "," || followsOpeningBracket !== isClosing;
    if (startsLine) output += `\n${"  ".repeat(Math.min(depth, MAX_INDENT_DEPTH))}`;
    output += previousToken === ":" ? ` ${token}` : token;
    previousToken = token;
  }
  return output;
}

/** Removes the whitespace between the tokens of `source`. */
export function compactJson(source: string): string {
  return Array.from(scanJsonTokens(source), ({ start, end }) => source.slice(start, end)).join("");
}
