/** Token overhead of the role markers and separators that a chat template adds to each message. */
export const TOKENS_PER_MESSAGE = 5;

/** Token overhead of the chat template and of any system prompt that the host adds. */
export const TEMPLATE_TOKENS = 100;

function getTokensPerCodeUnit(codeUnit: number): number {
  if (codeUnit === 32 || (codeUnit >= 97 && codeUnit <= 122)) return 0.26;
  if (codeUnit >= 48 && codeUnit <= 57) return 0.8;
  if (codeUnit < 128) return 0.6;
  // Code units below U+0800 (accented Latin, Greek, Cyrillic, Hebrew, Arabic) count as 1 token.
  if (codeUnit < 0x800) return 1;
  // Higher code units (CJK, Indic scripts, each surrogate of an emoji) count as 1.5 tokens.
  return 1.5;
}

/**
 * Estimates the token count of `text` by character class, because tokenizers differ by model and most are unpublished.
 * It overestimates by design: an overestimate wastes part of the context window, while an underestimate gets the
 * request rejected.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let index = 0; index < text.length; index++) tokens += getTokensPerCodeUnit(text.charCodeAt(index));
  return Math.ceil(tokens);
}

/** Splits `text` into consecutive chunks of at most `maxTokens` each, never inside a surrogate pair. */
export function* splitByTokens(text: string, maxTokens: number): Generator<string, undefined> {
  let [start, end, tokens] = [0, 0, 0];
  for (const character of text) {
    const characterTokens = getTokensPerCodeUnit(character.charCodeAt(0)) * character.length;
    if (tokens + characterTokens > maxTokens && end > start) {
      yield text.slice(start, end);
      [start, tokens] = [end, 0];
    }
    tokens += characterTokens;
    end += character.length;
  }
  if (end > start) yield text.slice(start);
}

/** A request is rejected if the context window or the budget allows fewer output tokens than this (256). */
export const MIN_ANSWER_TOKENS = 256;

export const IMAGE_TOKENS = 1600;
