// Converts between a request's JSON source and a set of edits to it.
import { diffArrays } from "diff";
import { getAtPath, parseJson } from "@/protocol/json";
import { compactJson } from "@/protocol/json-tokens";
import {
  applySplices,
  createDeletionSplices,
  createSpanFinder,
  listChildSpans,
  rewriteStringLiteral,
} from "../api-formats/json-splice";
import type { EditTarget, ElementTarget } from "./edit-targets";

/** The replacement for each edited target. An element and a text inside it are never both present. */
export type RequestEdits = Map<EditTarget, string>;

// Clients move the cache marker with each turn, and upstream rejects a request with more than four markers.
const CACHE_MARKER = /,"cache_control":\{[^{}]*"ephemeral"[^{}]*\}|"cache_control":\{[^{}]*"ephemeral"[^{}]*\},?/g;

export function applyEdits(source: string, edits: RequestEdits): string {
  const findSpan = createSpanFinder(source);
  const isDeletion = ([{ text }, replacement]: [EditTarget, string]) => text === undefined && replacement === "";
  const replacements = [...edits]
    .filter((edit) => !isDeletion(edit))
    .map(([{ path, text }, replacement]) => {
      const span = findSpan(path);
      const originalLiteral = source.slice(span.start, span.end);
      return { ...span, text: text === undefined ? replacement : rewriteStringLiteral(originalLiteral, replacement) };
    });
  const deletedPaths = [...edits].filter(isDeletion).map(([{ path }]) => path);
  const deletions = [...Map.groupBy(deletedPaths, (path) => path.slice(0, -1).join()).values()].flatMap((paths) =>
    createDeletionSplices(
      source,
      findSpan(paths[0]?.slice(0, -1) ?? []),
      paths.flatMap((path) => path.slice(-1)),
    ),
  );
  return applySplices(source, [...replacements, ...deletions]);
}

/**
 * Returns, for each of `originalItems`, the comma-separated `editedItems` that replace it. An inserted item is grouped
 * with the adjacent item.
 */
function alignItems(originalItems: string[], editedItems: string[]): string[] {
  const groups: string[][] = originalItems.map(() => []);
  let nextIndex = 0;
  let removedStartIndex = 0;
  for (const { value, added, removed } of diffArrays(originalItems, editedItems)) {
    if (added) {
      const lastIndex = Math.max(0, nextIndex - 1);
      value.forEach((item, offset) => groups[Math.min(removedStartIndex + offset, lastIndex)]?.push(item));
      continue;
    }
    if (!removed) value.forEach((item, offset) => groups[nextIndex + offset]?.push(item));
    removedStartIndex = removed ? nextIndex : nextIndex + value.length;
    nextIndex += value.length;
  }
  return groups.map((items) => items.join(","));
}

/**
 * Returns text edits if they reproduce `editedSource`, because they match more variants of a resent message. Otherwise
 * returns one edit that replaces `element`.
 */
function deriveElementEdits(
  element: ElementTarget,
  originalSource: string,
  editedSource: string,
): [EditTarget, string][] {
  if (originalSource === editedSource) return [];
  const editedValue = parseJson(editedSource);
  const getRelativePath = ({ path }: EditTarget) => path.slice(element.path.length);
  const textEdits = element.texts.flatMap((target): [EditTarget, string][] => {
    const text = getAtPath(editedValue, ...getRelativePath(target));
    return typeof text === "string" && text !== target.text ? [[target, text]] : [];
  });
  const relativeEdits = new Map(
    textEdits.map(([target, text]) => [{ ...target, path: getRelativePath(target) }, text]),
  );
  if (applyEdits(originalSource, relativeEdits) === editedSource) return textEdits;
  return [[element, element.path.length > 1 ? editedSource.replace(CACHE_MARKER, "") : editedSource]];
}

/** Returns the edits to `elements` that transform `originalJson` into `editedJson`. */
export function deriveEdits(elements: ElementTarget[], originalJson: string, editedJson: string): RequestEdits {
  const listChildren = (source: string) =>
    listChildSpans(source).map(({ key, start, end }): [string, string] => [key, source.slice(start, end)]);
  const originalMembers = new Map(listChildren(compactJson(originalJson)));
  const editedMembers = new Map(listChildren(compactJson(editedJson)));
  const historyKey = elements.find(({ path }) => path.length > 1)?.path[0] ?? "";
  const listItems = (members: Map<string, string>) =>
    listChildren(members.get(historyKey) ?? "").map(([, source]) => source);
  const originalItems = listItems(originalMembers);
  const editedItems = alignItems(originalItems, listItems(editedMembers));
  return new Map(
    elements.flatMap((element) => {
      const [name = "", index] = element.path;
      const originalSource = index === undefined ? originalMembers.get(name) : originalItems[Number(index)];
      const editedSource = index === undefined ? editedMembers.get(name) : editedItems[Number(index)];
      return deriveElementEdits(element, originalSource ?? "", editedSource ?? "");
    }),
  );
}
