/** Maximum length of an inline formula. It bounds the lookahead needed to classify an unmatched dollar sign as text. */
export const MAX_INLINE_MATH_CHARACTERS = 400;

export const hasMathSymbols = (text: string) => /[\\^_={}]/.test(text);

const isProse = (content: string) => /\s\p{L}{3,}\s|\s(?:or|to|et|ou|à)\s/u.test(content) && !hasMathSymbols(content);

/**
 * Returns true if `$content$` is a formula and not the text between two prices or shell variables. `precedingCharacter`
 * and `followingCharacter` are adjacent to the delimiters.
 */
export function isDollarMath(precedingCharacter: string, content: string, followingCharacter: string): boolean {
  if (!content.trim() || content.includes("`") || precedingCharacter === "$" || followingCharacter === "$")
    return false;
  // "CO$_2$" and "5$\times$3" are math regardless of the adjacent characters.
  if (/^[\\^_]\S*$/.test(content)) return true;
  if (
    /[\dA-Za-z]/.test(precedingCharacter) ||
    /\d/.test(followingCharacter) ||
    /^(?:[),;:]|\.\D|\][^[\]]*$)/.test(content)
  )
    return false;
  // "$ x^2 $" is math, but not "5 $ et 10 $" or "5 $ × 3 = 15 $".
  if (/^\s|\s$/.test(content))
    return /^\s[\p{L}\d\\({[].*\s$|^\s.\s$/u.test(content) && (hasMathSymbols(content) || /^\s[a-z]\s$/i.test(content));
  // "$HOME/$USER" is not math, but "$n$th" is.
  if (/[A-Za-z]/.test(followingCharacter) && /[^\dA-Za-z})]$/.test(content)) return false;
  // Content that starts with a digit and is prose, as in "**$5** or **10$**", is not math.
  return !/^\d/.test(content) || !isProse(content);
}

/**
 * Returns true if `$$content$$` is a formula and not the text between two price ratings, as in "cheap ($$) or expensive
 * ($$$)".
 */
export const isDoubleDollarMath = (precedingCharacter: string, content: string) =>
  precedingCharacter !== "$" && /^\s*[^\s$),.;:]/.test(content) && !isProse(content);

/**
 * Matches a name such as "v2_final" or "C++". A subscripted variable, such as "v_max", has a single letter before the
 * "_" and does not match.
 */
const IDENTIFIER_PATTERN = /^(?:[\p{L}\d]{2,}(?:\\?_[\p{L}\d.-]{2,})+|\p{L}\+\+)$/u;

/** Returns true if `\[content\]` is a formula and not a pair of escaped brackets, as in "\[1\]". */
export const isBracketMath = (content: string) =>
  !IDENTIFIER_PATTERN.test(content) && (hasMathSymbols(content) || /^\s|[+<>]/.test(content));

const TEX_COMMAND_PATTERN =
  /\\(?:text\w*|math\w+|operatorname|mbox|tag|label|begin|end)\*?\{[^}\n]*\}?|\\[a-zA-Z]+|\\\\/g;
const PROSE_PATTERN =
  /\*\*|`|~~~|\$[^$]|\\[([]|\[[\p{L}^][\p{L}\d]|\]:|^[ \t>]*(?:[#|]+ |<\/?[a-z]|:::|---|(?:[-+*] |\d+[.)] )?\p{L}{3,}[.,:!?\n])|\p{L}{2,} \p{L}{3,}|\p{L}{3,} \p{L}{2,}|[\p{sc=Han}\p{sc=Hira}\p{sc=Hang}]/mu;

/**
 * Returns true if `text` has words or Markdown outside TeX commands. The result stays true when more text is appended.
 */
export const containsProse = (text: string) => PROSE_PATTERN.test(text.replace(TEX_COMMAND_PATTERN, "="));

/** Returns the start and end indexes of the inline code and math spans in `line`. */
export function findCodeAndMathSpans(line: string): [start: number, end: number][] {
  const candidatePattern = /(?<!`)(`{1,3})[^`]{1,400}\1|\$\$([^$]{1,400})\$\$|\$([^$]{1,400})\$|\\\([^]{1,400}?\\\)/g;
  const spans: [number, number][] = [];
  for (let match = candidatePattern.exec(line); match; match = candidatePattern.exec(line)) {
    const { 2: displayMath, 3: inlineMath, index } = match;
    const [precedingCharacter, followingCharacter] = [line.charAt(index - 1), line.charAt(candidatePattern.lastIndex)];
    const isPrice =
      (inlineMath && !isDollarMath(precedingCharacter, inlineMath, followingCharacter)) ||
      (displayMath && (/^\s*\|\s/.test(displayMath) || !isDoubleDollarMath(precedingCharacter, displayMath)));
    if (isPrice) candidatePattern.lastIndex = index + 1;
    else spans.push([index, candidatePattern.lastIndex]);
  }
  return spans;
}

const CODE_OR_FORMULA_PATTERN =
  /```[^]*?(?:```|$)|`[^`\n]+`|\$\$(?<doubleDollar>[^$]+)\$\$|\$(?<dollar>[^$\n]{1,400})\$|\\\((?<parenthesis>[^]{1,400}?)\\\)|\\\[(?<bracket>[^]+?)\\\](?![^[\]\n]*\]\()|(?<environment>\\begin\{(?<name>[a-zA-Z]+\*?)\}[^]*?(?:&|=|\\\\)[^]*?\\end\{\k<name>\})/g;

/** Finds the formulas in an excerpt of Markdown, without parsing it. `start` and `end` include the delimiters. */
export function findFormulas(text: string): { start: number; end: number; tex: string }[] {
  const formulas = [];
  const pattern = new RegExp(CODE_OR_FORMULA_PATTERN);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { doubleDollar, dollar, parenthesis, bracket, environment } = match.groups ?? {};
    const [start, end] = [match.index, pattern.lastIndex];
    const tex = (doubleDollar ?? dollar ?? parenthesis ?? bracket ?? environment)?.trim();
    const isText =
      (dollar && !isDollarMath(text.charAt(start - 1), dollar, text.charAt(end))) ||
      (doubleDollar && !isDoubleDollarMath(text.charAt(start - 1), doubleDollar)) ||
      (bracket && !isBracketMath(bracket));
    if (isText) pattern.lastIndex = start + 1;
    else if (tex) formulas.push({ start, end, tex });
  }
  return formulas;
}
