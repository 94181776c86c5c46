import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { sanitizeText } from "../db/sanitize-text";
import { tokenizeForIndex } from "./tokenizer";

// Tokenizing a slice of 50,000 characters of accented text takes about 30 ms.
const INDEX_SLICE_CHARACTERS = 50_000;

/**
 * Returns the search terms of `text`. A long text is tokenized in slices that end at whitespace, yielding between them.
 */
export async function tokenizeInSlices(text: string): Promise<string> {
  const terms: string[] = [];
  let start = 0;
  while (text.length - start > INDEX_SLICE_CHARACTERS) {
    const slice = text.slice(start, start + INDEX_SLICE_CHARACTERS);
    const length = Math.max(slice.lastIndexOf(" "), slice.lastIndexOf("\n")) + 1 || slice.length;
    terms.push(tokenizeForIndex(sanitizeText(slice.slice(0, length))));
    start += length;
    await yieldToEventLoop();
  }
  return [...terms, tokenizeForIndex(sanitizeText(text.slice(start)))].join(" ");
}
