export const MAX_FILE_BYTES = 50_000_000;
export const MAX_FILES_PER_MESSAGE = 20;

export interface Attachment {
  /** The SHA-256 of the stored bytes. */
  id: string;
  name: string;
  kind: "image" | "pdf" | "text";
  mediaType: string;
  bytes: number;
  /** Estimated number of context tokens that the file uses. */
  tokens: number;
  width: number | null;
  height: number | null;
  /**
   * Set only in a draft: the id of the upload lease, which retains the file on the server until it is sent or removed.
   */
  holdId?: string;
}

export const formatFileTooLargeMessage = (name: string) =>
  `${name} is over the limit of ${MAX_FILE_BYTES / 1_000_000} MB for a file.`;

/**
 * Images are downscaled to this width and height (2,000 px), which is Claude's limit in a request with more than 20
 * images.
 */
export const MAX_IMAGE_SIDE_PX = 2000;
