import type { ErrorDetails } from "@/protocol/errors";
import type { WireChatRequest } from "./types";

/** Returns the attachment kind with the most bytes, or undefined unless attachments exceed half of `bodyBytes`. */
export function findDominantFileKind(
  { messages }: WireChatRequest,
  bodyBytes: number,
): ErrorDetails["rejectedFileKind"] {
  let imageBytes = 0;
  let pdfBytes = 0;
  for (const part of messages.flatMap(({ content }) => (typeof content === "string" ? [] : content))) {
    if (part.type === "image_url") imageBytes += part.image_url.url.length;
    if (part.type === "file") pdfBytes += part.file.file_data.length;
  }
  if (imageBytes + pdfBytes <= bodyBytes / 2) return undefined;
  return pdfBytes > imageBytes ? "pdf" : "image";
}
