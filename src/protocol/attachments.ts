import type { Attachment } from "./files";

/** Returns a unique key for an attachment. It includes `name`, because files with identical content share an `id`. */
export const getAttachmentKey = ({ id, name }: Pick<Attachment, "id" | "name">) => `${id}/${name}`;

/** Concatenates `lists`, keeping the first position and the last value of a repeated attachment. */
export const mergeAttachments = (...lists: Attachment[][]) => [
  ...new Map(lists.flat().map((file) => [getAttachmentKey(file), file])).values(),
];
