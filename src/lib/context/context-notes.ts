import type { ContextReport } from "@/protocol/context-preview";
import { MAX_FILES_PER_MESSAGE } from "@/protocol/files";

/**
 * Builds the notes stored with an answer, which list what its request omitted and why. Files with the same `reason`
 * share one note.
 */
export function buildContextNotes({ files, messageNotes }: ContextReport): string[] {
  const groups = Map.groupBy(
    files.filter(({ reason }) => reason !== undefined).toReversed(),
    ({ form, reason }) => `${form === "omitted" ? "left out" : "sent as text only"}: ${reason}.`,
  );
  const fileNotes = Array.from(groups, ([outcome, group]) => {
    // `group` is newest first, so each file is named in the notes of the first answer that omits it.
    const names = group.slice(0, MAX_FILES_PER_MESSAGE).map(({ name }) => name);
    if (group.length > names.length) names.push(`${group.length - names.length} older`);
    return `${new Intl.ListFormat("en").format(names)} ${group.length === 1 ? "was" : "were"} ${outcome}`;
  });
  return [...fileNotes, ...messageNotes];
}
