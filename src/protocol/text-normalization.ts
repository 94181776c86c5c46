const CHARACTER_REPLACEMENTS: Record<string, string> = {
  œ: "oe",
  æ: "ae",
  ß: "ss",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  "’": "'",
  "‘": "'",
  ʼ: "'",
  "“": '"',
  "”": '"',
};

/** Normalizes `text` for search by folding case, diacritics, ligatures, character width and typographic quotes. */
export function foldSearchText(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[œæßøłđıς’‘ʼ“”]/g, (character) => CHARACTER_REPLACEMENTS[character] ?? character)
    .normalize("NFC");
}

// Scripts written without spaces between words. Each character is one token, and a query is matched as a phrase of such
// tokens.
const UNSPACED_SCRIPT_CLASS = String.raw`[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]`;
const WORD_PATTERN = new RegExp(
  String.raw`((?=[\p{L}\p{N}])${UNSPACED_SCRIPT_CLASS}\p{M}*|(?!\$)[\p{Extended_Pictographic}\p{Sc}])|(?:[a-zA-Z0-9\p{M}]|(?!ʼ|${UNSPACED_SCRIPT_CLASS})[\p{L}\p{N}])+`,
  "gu",
);

export interface WordToken {
  /** The word, normalized by `foldSearchText`. */
  term: string;
  start: number;
  end: number;
  isUnspacedScript: boolean;
}

export function* tokenizeWords(text: string): Generator<WordToken> {
  for (const { 0: matchedText, 1: singleCharacter, index } of text.matchAll(WORD_PATTERN)) {
    const term = foldSearchText(matchedText);
    if (term)
      yield { term, start: index, end: index + matchedText.length, isUnspacedScript: singleCharacter !== undefined };
  }
}
