import { getBackendPolicy } from "@/protocol/backend-policy";
import type { Attachment } from "@/protocol/files";
import { getShortModelName } from "@/protocol/models";
import { estimateTokens } from "@/protocol/token-estimate";
import type { ModelMessageFile } from "../gateway/types";
import type { ContextInput } from "./types";
import type { ContextFile } from "../files/file-store";

/** The default limit on base64 file bytes in one request. The strictest known host rejects a request over 6 MB. */
export const STRICT_BYTE_LIMIT = 5_000_000;
/** The byte limit for the newest and pinned files. The least strict known host rejects images over 30 MB. */
export const MAX_BYTE_LIMIT = 28_000_000;
// Claude accepts at most 100 images in one request.
const MAX_IMAGE_COUNT = 100;
// Upstream's PDF parser adds page headings and metadata to the text.
const PARSER_OVERHEAD_RATIO = 1.25;
const FILE_LABEL_TOKENS = 15;

export interface FileExclusion {
  cause: "window" | "file-cap" | "bytes" | "image-count" | "unusable";
  /** The user-facing description of `cause`. */
  reason: string;
}

export interface FileSize {
  tokens: number;
  bytes: number;
}

/** The representation of one file in a request: `text`, `upload`, or omitted if both are undefined. */
export interface FileAllocation {
  file: Attachment;
  /** The token cost of the file in its current representation, including its label. */
  tokens: number;
  text?: string;
  upload?: ModelMessageFile;
  /** Set if the file is omitted, or is sent as text although the model could read the original. */
  exclusion?: FileExclusion;
  /** The size of the file in its smallest representation. */
  minSize: FileSize;
  /** For a PDF with extracted text: its size as an upload, and the extra tokens that some hosts count for it. */
  uploadRepresentation?: FileSize & { loadedFile: ContextFile; headroomTokens: number };
}

export interface FileLimits {
  /** The number of context window tokens that this file may use. */
  availableTokens: number;
  byteLimit: number;
  /** "exempt" counts toward `fileCapTokens` but is never excluded by it. "ignored" does not count. */
  capPolicy: "enforced" | "exempt" | "ignored";
}

const getEncodedBytes = ({ bytes }: Attachment) => Math.ceil(bytes / 3) * 4;
export const getLabelTokens = ({ name }: Attachment) => estimateTokens(name) + FILE_LABEL_TOKENS;
export const isIncluded = ({ text, upload }: FileAllocation) => text !== undefined || upload !== undefined;

/**
 * Selects each file's representation for one model. `allocate` assigns the smallest representation, and `upgradeToUpload` later
 * replaces a PDF's text with the upload, so that one PDF's pages never displace another file.
 */
export class FileAllocator {
  usedBytes = 0;
  private cappedTokens = 0;
  private imageCount = 0;

  constructor(private readonly input: Pick<ContextInput, "model" | "loadFile" | "fileCapTokens">) {}

  allocate(file: Attachment & { isRejected?: boolean }, limits: FileLimits): FileAllocation {
    const { model, loadFile } = this.input;
    const excludeFile = (reason: string): FileAllocation => ({
      file,
      tokens: 0,
      minSize: { tokens: 0, bytes: 0 },
      exclusion: { cause: "unusable", reason },
    });
    if (file.kind === "text") return this.allocateText(file, file.tokens, () => loadFile(file).text ?? "", limits);
    if (file.kind === "image" && !model.capabilities.vision)
      return excludeFile(`${getShortModelName(model)} cannot see images`);

    const loadedFile = loadFile(file);
    const exclusionReason = file.isRejected
      ? `the host of ${getShortModelName(model)} rejected it`
      : loadedFile.exclusionReason;
    const { acceptsPdfs } = getBackendPolicy(model);
    const canReadPages = model.capabilities.files && acceptsPdfs;
    const uploadSize = { tokens: file.tokens + getLabelTokens(file), bytes: getEncodedBytes(file) };
    const { text } = loadedFile;
    if (!text?.trim()) {
      if (exclusionReason) return excludeFile(exclusionReason);
      if (file.kind === "pdf" && !canReadPages && uploadSize.bytes <= MAX_BYTE_LIMIT)
        return excludeFile(`it has no text, and ${getShortModelName(model)} cannot read its pages`);
      const allocation: FileAllocation = { file, tokens: 0, minSize: uploadSize };
      allocation.exclusion = this.allocateUpload(allocation, loadedFile, uploadSize, limits);
      return allocation;
    }

    const allocation = this.allocateText(file, estimateTokens(text), () => text, limits);
    if (canReadPages && exclusionReason) allocation.exclusion ??= { cause: "unusable", reason: exclusionReason };
    else if (canReadPages) {
      // `file.tokens` counts 800 tokens for a page's image, and Claude counts up to twice that.
      const headroomTokens = Math.max(0, uploadSize.tokens - allocation.minSize.tokens);
      allocation.uploadRepresentation = { ...uploadSize, loadedFile, headroomTokens };
    } else if (!exclusionReason && acceptsPdfs && !loadedFile.parsed) {
      const tokens = Math.ceil(allocation.minSize.tokens * PARSER_OVERHEAD_RATIO);
      allocation.uploadRepresentation = { ...uploadSize, tokens, loadedFile, headroomTokens: 0 };
    }
    return allocation;
  }

  /**
   * Replaces the text of `allocation` with the PDF upload if that is within `limits`. Returns the number of tokens
   * added.
   */
  upgradeToUpload(allocation: FileAllocation, limits: FileLimits): number {
    const { uploadRepresentation, tokens: previousTokens } = allocation;
    if (!uploadRepresentation || allocation.text === undefined) return 0;
    const exclusion = this.allocateUpload(allocation, uploadRepresentation.loadedFile, uploadRepresentation, limits);
    // For a model without PDF input, the locally extracted text is equivalent, so no exclusion is reported.
    if (this.input.model.capabilities.files) allocation.exclusion = exclusion;
    return allocation.tokens - previousTokens;
  }

  private allocateText(
    file: Attachment,
    textTokens: number,
    getText: () => string,
    limits: FileLimits,
  ): FileAllocation {
    const minSize = { tokens: textTokens + getLabelTokens(file), bytes: 0 };
    const exclusion = this.reserveTokens(minSize.tokens, limits);
    return exclusion
      ? { file, tokens: 0, minSize, exclusion }
      : { file, tokens: minSize.tokens, minSize, text: getText() };
  }

  /** Changes `allocation` to an upload, or returns the limit that prevents it. */
  private allocateUpload(allocation: FileAllocation, loadedFile: ContextFile, size: FileSize, limits: FileLimits) {
    const kind = loadedFile.kind === "image" ? "image" : "pdf";
    if (kind === "image" && this.imageCount >= MAX_IMAGE_COUNT)
      return { cause: "image-count", reason: `a request takes at most ${MAX_IMAGE_COUNT} images` } as const;
    if (this.usedBytes + size.bytes > limits.byteLimit)
      return { cause: "bytes", reason: "the request would be too large" } as const;
    const exclusion = this.reserveTokens(size.tokens - allocation.tokens, limits);
    if (exclusion) return exclusion;
    this.usedBytes += size.bytes;
    if (kind === "image") this.imageCount += 1;
    allocation.tokens = size.tokens;
    allocation.text = undefined;
    allocation.upload = { ...loadedFile, kind, needsParsing: kind === "pdf" && !this.input.model.capabilities.files };
    return undefined;
  }

  /** Counts `tokens` toward the file cap, or returns the limit that they would exceed. */
  private reserveTokens(tokens: number, { availableTokens, capPolicy }: FileLimits): FileExclusion | undefined {
    const { model, fileCapTokens } = this.input;
    if (tokens > availableTokens)
      return { cause: "window", reason: `the window of ${getShortModelName(model)} is too small` };
    if (capPolicy === "enforced" && this.cappedTokens + tokens > fileCapTokens) {
      const formattedLimit = fileCapTokens.toLocaleString("en");
      return { cause: "file-cap", reason: `files would exceed the limit in Settings, ${formattedLimit} tokens` };
    }
    if (capPolicy !== "ignored") this.cappedTokens += tokens;
    return undefined;
  }
}
