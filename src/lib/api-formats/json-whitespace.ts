import { diffArrays } from "diff";
import { measureCommonAffixes } from "@/protocol/common-affixes";
import { scanJsonTokens } from "@/protocol/json-tokens";

// Bounds the quadratic cost of the diff. Above this limit, all tokens between the first and last change count as
// edited.
const MAX_CHANGED_TOKENS = 2000;

/**
 * Returns `editedJson` with the whitespace of `originalJson` before every shared token, and no whitespace before added
 * tokens.
 */
export function restoreWhitespace(originalJson: string, editedJson: string): string {
  const spans = [...scanJsonTokens(originalJson)];
  const originalTokens = spans.map(({ start, end }) => originalJson.slice(start, end));
  const editedTokens = Array.from(scanJsonTokens(editedJson), ({ start, end }) => editedJson.slice(start, end));
  const { prefixLength, suffixLength } = measureCommonAffixes(originalTokens, editedTokens);
  const removedTokens = originalTokens.slice(prefixLength, originalTokens.length - suffixLength);
  const addedTokens = editedTokens.slice(prefixLength, editedTokens.length - suffixLength);
  const changes = diffArrays(removedTokens, addedTokens, { maxEditLength: MAX_CHANGED_TOKENS }) ?? [
    { value: removedTokens, removed: true, added: false },
    { value: addedTokens, removed: false, added: true },
  ];

  const getPreviousTokenEnd = (tokenIndex: number) => spans[tokenIndex - 1]?.end ?? 0;
  let tokenIndex = prefixLength;
  let output = originalJson.slice(0, getPreviousTokenEnd(tokenIndex));
  changes.forEach(({ value, added, removed }, changeIndex) => {
    if (added) {
      output += value.join("");
      return;
    }
    const start = getPreviousTokenEnd(tokenIndex);
    // A replacement inherits the whitespace before the token that it replaces.
    if (removed && changes[changeIndex + 1]?.added) output += originalJson.slice(start, spans[tokenIndex]?.start);
    tokenIndex += value.length;
    if (!removed) output += originalJson.slice(start, getPreviousTokenEnd(tokenIndex));
  });
  return output + originalJson.slice(getPreviousTokenEnd(tokenIndex));
}
