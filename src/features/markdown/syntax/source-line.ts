import type { TokenizeContext } from "micromark-util-types";

/**
 * Input of the current `parseMarkdown` call. micromark passes a construct one character at a time, so constructs that
 * need lookahead read `source`.
 */
export const currentParse: { source: string; labels: string[] } = { source: "", labels: [] };

/** Returns the line at the tokenizer's offset and the tokenizer's `position` within that line. */
export function getCurrentLine(context: TokenizeContext): { line: string; position: number } {
  const { source } = currentParse;
  const { offset } = context.now();
  const startOffset = offset && source.lastIndexOf("\n", offset - 1) + 1;
  const endOffset = source.indexOf("\n", offset);
  return { line: source.slice(startOffset, endOffset < 0 ? undefined : endOffset), position: offset - startOffset };
}

/** Returns the source from the tokenizer's offset to the end of its line. */
export function getRestOfLine(context: TokenizeContext): string {
  const { line, position } = getCurrentLine(context);
  return line.slice(position);
}

/** Returns up to `length` characters of the source, starting at the tokenizer's offset. */
export function peekSource(context: TokenizeContext, length: number): string {
  const { offset } = context.now();
  return currentParse.source.slice(offset, offset + length);
}
