export interface TextEdit {
  path: (string | number)[];
  text: string;
}

/** An editable value of a request awaiting approval. `text` is the value that is sent on approval. */
export interface EditableRequestText extends TextEdit {
  label: string;
  /** True if `text` is the JSON of an entire message or body field. An empty `text` then removes that value. */
  isJson: boolean;
  /** True if `text` comes from an edit saved in an earlier turn. `original` is then the value that the client sent. */
  carried: boolean;
  original?: string;
  /** A saved edit of the same value at a different or unknown path. It is applied only if the owner accepts it. */
  suggestion?: string;
}

export interface PendingRequestAttachment {
  /** "image", "document", "file", "audio" or "video". */
  kind: string;
  name: string;
  mediaType: string;
  /** True if the attachment belongs to an earlier turn of the history. */
  isEarlier: boolean;
  /** Size of the attachment, if the request contains it inline. */
  byteCount?: number;
  /** The URL or file id that upstream resolves, if the attachment is not inline. */
  reference?: string;
}

export interface PendingRequestContent {
  texts: EditableRequestText[];
  attachments: PendingRequestAttachment[];
  earlierMessageCount: number;
  toolCount: number;
}

export const PREVIEWED_MEDIA_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
