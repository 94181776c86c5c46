// Changes values in JSON source text and preserves all other characters.
import { isDeepStrictEqual } from "node:util";
import { measureCommonAffixes } from "@/protocol/common-affixes";
import { getAtPath, parseJson } from "@/protocol/json";
import { scanJsonTokens, type Span } from "@/protocol/json-tokens";

export interface Splice extends Span {
  text: string;
}

export interface ChildSpan extends Span {
  /** The member's name, or the element's index in decimal. */
  key: string;
}

/** Returns `source` with `splices` applied. The splices must not overlap. */
export function applySplices(source: string, splices: Splice[]): string {
  let output = "";
  let copiedLength = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start)) {
    output += source.slice(copiedLength, start) + text;
    copiedLength = end;
  }
  return output + source.slice(copiedLength);
}

/**
 * Returns the value spans of the object or array that is the first token at or after `startIndex`. Returns an empty
 * array for a primitive.
 */
export function listChildSpans(source: string, startIndex = 0): ChildSpan[] {
  const children: ChildSpan[] = [];
  let depth = 0;
  let name: string | undefined;
  let value: Span | undefined;
  for (const { start, end } of scanJsonTokens(source, startIndex)) {
    const character = source[start];
    if (character === "}" || character === "]") depth--;
    if (value && (depth === 0 || (depth === 1 && character === ","))) {
      children.push({ key: name ?? String(children.length), ...value });
      value = undefined;
    } else if (value && depth === 1 && character === ":") {
      name = String(parseJson(source.slice(value.start, value.end)));
      value = undefined;
    } else if (depth > 0) {
      value = { start: value?.start ?? start, end };
    }
    if (character === "{" || character === "[") depth++;
    if (depth === 0) break;
  }
  return children;
}

/**
 * Returns a function that finds the span of the value at a path. For duplicate keys it uses the last, as `JSON.parse`
 * does.
 */
export function createSpanFinder(source: string): (path: string[]) => Span {
  const childrenByStart = new Map<number, Map<string, Span>>();
  const findChild = (parent: Span, key: string): Span => {
    const children =
      childrenByStart.get(parent.start) ??
      new Map(listChildSpans(source, parent.start).map((child) => [child.key, child]));
    childrenByStart.set(parent.start, children);
    const child = children.get(key);
    if (!child) throw new RangeError(`The JSON value at index ${parent.start} has no child "${key}".`);
    return child;
  };
  return (path) => path.reduce(findChild, { start: 0, end: source.length });
}

/**
 * Returns the splices that remove the children named in `keys`, with their commas, from the object or array at
 * `parent`.
 */
export function createDeletionSplices(source: string, parent: Span, keys: string[]): Splice[] {
  const children = listChildSpans(source, parent.start);
  const firstRetainedIndex = children.findIndex(({ key }) => !keys.includes(key));
  const leadingCount = firstRetainedIndex < 0 ? children.length : firstRetainedIndex;
  const splices = children.flatMap(({ key, end }, index) =>
    index > leadingCount && keys.includes(key) ? { start: children[index - 1]?.end ?? end, end, text: "" } : [],
  );
  const leadingEnd = children[leadingCount - 1]?.end;
  if (leadingEnd === undefined) return splices;
  const start = parent.start + source.slice(parent.start).search(/[{[]/) + 1;
  return [
    { start, end: firstRetainedIndex < 0 ? leadingEnd : source.indexOf(",", leadingEnd) + 1, text: "" },
    ...splices,
  ];
}

const ESCAPE_PATTERN = /\\ud[89ab]..\\ud[c-f]..|\\u....|\\./gi;

/** Returns the index in `literal` after `count` UTF-16 code units of its value, starting at `startIndex`. */
function skipCodeUnits(literal: string, startIndex: number, count: number): number {
  let index = startIndex;
  for (let skippedCount = 0; skippedCount < count; skippedCount++) {
    if (literal[index] === "\\") index += literal[index + 1] === "u" ? 6 : 2;
    else index++;
  }
  return index;
}

/**
 * Returns a string literal for `text` that preserves the unchanged prefix and suffix of `literal`, and reuses its
 * escape style between them.
 */
export function rewriteStringLiteral(literal: string, text: string): string {
  const originalText = String(JSON.parse(literal));
  if (JSON.stringify(originalText) === literal) return JSON.stringify(text);
  const commonEnds = measureCommonAffixes(originalText, text);
  // Decrements `prefixLength` or `suffixLength` if that boundary would split a surrogate pair.
  const prefixLength =
    commonEnds.prefixLength - Number(/[\ud800-\udbff]/.test(text.charAt(commonEnds.prefixLength - 1)));
  const suffixLength =
    commonEnds.suffixLength - Number(/[\udc00-\udfff]/.test(text.charAt(text.length - commonEnds.suffixLength)));
  const start = skipCodeUnits(literal, 1, prefixLength);
  const end = skipCodeUnits(literal, start, originalText.length - prefixLength - suffixLength);
  const escapes = new Map(
    Array.from(new Set(literal.match(ESCAPE_PATTERN)), (escape) => [String(JSON.parse(`"${escape}"`)), escape]),
  );
  const changedText = text
    .slice(prefixLength, text.length - suffixLength)
    .replace(/[^]/gu, (character) => escapes.get(character) ?? JSON.stringify(character).slice(1, -1));
  return literal.slice(0, start) + changedText + literal.slice(end);
}

/**
 * Returns the indexes to remove from `originalItems` to obtain `updatedItems`, or undefined if `updatedItems` is not a
 * subsequence.
 */
function findRemovedIndexes(originalItems: unknown[], updatedItems: unknown[]): string[] | undefined {
  const removedIndexes: string[] = [];
  originalItems.forEach((element, index) => {
    if (!isDeepStrictEqual(element, updatedItems[index - removedIndexes.length])) removedIndexes.push(String(index));
  });
  return originalItems.length - removedIndexes.length === updatedItems.length ? removedIndexes : undefined;
}

/** Returns JSON for `value` that preserves the source text of each part of `source` whose value is unchanged. */
export function rewriteJsonValue(source: string, value: unknown): string {
  const original = parseJson(source);
  if (isDeepStrictEqual(original, value)) return source;
  const removedIndexes = Array.isArray(original) && Array.isArray(value) && findRemovedIndexes(original, value);
  if (removedIndexes)
    return applySplices(source, createDeletionSplices(source, { start: 0, end: source.length }, removedIndexes));
  const children = listChildSpans(source);
  const lastEnd = children.at(-1)?.end;
  const retainsAllChildren =
    typeof value === "object" &&
    value !== null &&
    Array.isArray(value) === Array.isArray(original) &&
    children.every(({ key }) => getAtPath(value, key) !== undefined);
  if (!retainsAllChildren || lastEnd === undefined) return source.replace(source.trim(), () => JSON.stringify(value));
  const appendedSources = Object.entries(value)
    .filter(([key, child]) => child !== undefined && getAtPath(original, key) === undefined)
    .map(([key, child]) => `,${Array.isArray(value) ? "" : `${JSON.stringify(key)}:`}${JSON.stringify(child)}`);
  return applySplices(source, [
    ...children.map(({ key, start, end }) => ({
      start,
      end,
      text: rewriteJsonValue(source.slice(start, end), getAtPath(value, key)),
    })),
    { start: lastEnd, end: lastEnd, text: appendedSources.join("") },
  ]);
}
