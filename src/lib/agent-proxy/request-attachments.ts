import type { PendingRequestAttachment } from "@/protocol/approvals";
import { getStringAtPath } from "@/protocol/json";
import { findTurnStart, type HistoryItem } from "../api-formats/history";

export interface RequestAttachment extends PendingRequestAttachment {
  base64?: string;
}

const MEDIA_BLOCK_TYPE = /^(?:input_)?(image|document|file|audio|video)(?:_url)?$/;
const DATA_URL_PREFIX = /^data:([\w/.+-]*)[^,]*;base64,/;
const BASE64_PATHS = [["source", "data"], ["input_audio", "data"], ["file", "file_data"], ["file_data"]];
const REFERENCE_PATHS = [
  ["source", "url"],
  ["source", "file_id"],
  ["image_url", "url"],
  ["video_url", "url"],
  ["file", "file_id"],
  ["image_url"],
  ["video_url"],
  ["file_url"],
  ["file_id"],
];
const MAX_NAME_CHARACTERS = 500;

function readAttachment(block: unknown, kind: string, isEarlier: boolean): RequestAttachment {
  const findText = (paths: string[][]) => paths.map((path) => getStringAtPath(block, ...path)).find(Boolean) ?? "";
  const inlineData = findText(BASE64_PATHS);
  const content = inlineData || findText(REFERENCE_PATHS);
  const [dataUrlPrefix = "", dataUrlType] = DATA_URL_PREFIX.exec(content) ?? [];
  const isInline = dataUrlPrefix !== "" || (inlineData !== "" && !/^https?:/.test(inlineData));
  const name = findText([["title"], ["filename"], ["file", "filename"]]).slice(0, MAX_NAME_CHARACTERS);
  const mediaType = dataUrlType ?? getStringAtPath(block, "source", "media_type");
  const commonFields = { kind, name, mediaType: mediaType.slice(0, MAX_NAME_CHARACTERS), isEarlier };
  if (!isInline) return { ...commonFields, reference: content.slice(0, MAX_NAME_CHARACTERS) };
  const base64 = content.slice(dataUrlPrefix.length);
  return { ...commonFields, base64, byteCount: Buffer.byteLength(base64, "base64") };
}

function findAttachments(value: unknown, isEarlier: boolean): RequestAttachment[] {
  if (typeof value !== "object" || value === null) return [];
  const kind = MEDIA_BLOCK_TYPE.exec(getStringAtPath(value, "type"))?.[1];
  // A document whose `source.type` is "text" or "content" is not an attachment, because the approval sheet displays it
  // as a text field.
  const isTextDocument = ["text", "content"].includes(getStringAtPath(value, "source", "type"));
  if (kind && !isTextDocument) return [readAttachment(value, kind, isEarlier)];
  return Object.values(value).flatMap((child) => findAttachments(child, isEarlier));
}

/** Returns every image, document, audio and video block in `history`, including those in tool results, newest first. */
export function listAttachments(history: HistoryItem[]): RequestAttachment[] {
  const turnStartIndex = findTurnStart(history);
  return history
    .map(({ value }, index) => findAttachments(value, index < turnStartIndex))
    .reverse()
    .flat();
}
