import * as fc from "fast-check";
import { expect, test } from "vitest";
import { extractSymbolPairs, tokenizeForIndex } from "@/lib/search/tokenizer";
import { tokenizeWords } from "@/protocol/text-normalization";

// Splits and lowercases `text` like the FTS5 "ascii" tokenizer.
const tokenizeText = (text) =>
  text
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    .split(/[\0-/:-@[-`{-\x7f]+/)
    .filter(Boolean);

test("indexing and query parsing produce the same terms for any text", async () => {
  const characterArbitrary = fc.oneof(
    fc.constantFrom(..."aZ9 -'_$éœ’北京½Ⅻ€\u0301—"),
    fc.string({ unit: "grapheme", maxLength: 1 }),
  );
  await fc.assert(
    fc.property(fc.string({ unit: characterArbitrary, maxLength: 30, size: "max" }), (text) => {
      const queryTerms = Array.from(tokenizeWords(text.normalize("NFC")), ({ term }) => term);
      expect(tokenizeText(tokenizeForIndex(text))).toEqual(
        tokenizeText([...queryTerms, ...extractSymbolPairs(text)].join(" ")),
      );
    }),
  );
});
