import { createHash } from "node:crypto";
import { imageMeta } from "image-meta";
import { getAtPath, parseJson, getStringAtPath } from "@/protocol/json";
import { LruCache } from "@/protocol/lru-cache";
import type { ConvertedFile } from "../files/convert";
import { isAppError } from "../core/errors";
import { computeMaxImageTokens, measurePdf, type PdfSize } from "../files/media-tokens";
import type { RequestBody } from "../api-formats/request-body";
import { estimateSourceTokens } from "./source-tokens";

export interface PromptMeasurement {
  /** Upper bound on the token count of the text, the images and the readable documents. */
  tokens: number;
  imageCount: number;
  pdfPageCount: number;
  /** True if a document is referenced by URL or id, or is unreadable. Only the context window bounds its size. */
  hasUnmeasuredDocument: boolean;
  /** The type of an audio or video part, whose cost depends on its duration. */
  unpricedPartType?: string;
  /** The `ttl` of every cache marker, or "" for a marker without one. */
  cacheLifetimes: Set<string>;
}

const IMAGE_PART_TYPE = /^(image|image_url|input_image|computer_screenshot)$/;
const DOCUMENT_PART_TYPE = /^(document|file|input_file)$/;
const TIMED_PART_TYPE = /audio|video/;
// Matches every body that has a media part. Also matches a Unicode escape of a letter, which could encode such a type
// name.
const POSSIBLE_MEDIA_PATTERN = /"type"\s*:\s*"\w*(image|screenshot|document|file|audio|video)|\\u00[4-7]/;
// The members whose values are content parts. In other members, an object with a `type` is client-defined data.
const CONTENT_KEYS = ["messages", "input", "system", "content", "output", "source"];
// The lookahead skips a tool's schema or input that has a property named `cache_control`.
const CACHE_MARKER =
  /"(?:cache_control(?="\s*:\s*\{[^{}]*"ephemeral")|prompt_cache_breakpoint|prompt_cache_options)"\s*:\s*(\{[^{}]*\})/g;
// Length of the base64 prefix to decode. It includes the dimensions of a JPEG that starts with metadata.
const IMAGE_HEADER_CHARACTERS = 400_000;
const MAX_CACHED_DOCUMENTS = 200;

/** Returns the base64 data of the media `part` in any of the three API formats, or undefined for a URL or a file id. */
function findInlineData(part: unknown): string | undefined {
  const dataPaths = [["source", "data"], ["image_url", "url"], ["image_url"], ["file", "file_data"], ["file_data"]];
  const value = dataPaths.map((path) => getStringAtPath(part, ...path)).find(Boolean);
  if (!value || /^https?:/i.test(value)) return undefined;
  return value.startsWith("data:") ? value.slice(value.indexOf(",") + 1) : value;
}

function readImageSize(base64 = ""): { width?: number; height?: number } {
  try {
    return imageMeta(Buffer.from(base64.slice(0, IMAGE_HEADER_CHARACTERS), "base64"));
  } catch {
    // `imageMeta` does not support the format, so the image is priced like an image referenced by URL.
    return {};
  }
}

/** Yields the messages of `request` and their content parts, at any depth. */
function* iterateParts(request: unknown): Generator<{ type: string; part: unknown }> {
  // Uses an explicit stack instead of recursion, because the client controls the nesting depth.
  const stack = [request];
  while (stack.length > 0) {
    const part = stack.pop();
    const type = getStringAtPath(part, "type");
    yield { type, part };
    if (type.endsWith("tool_use")) continue;
    const children = Array.isArray(part) ? part : CONTENT_KEYS.map((key) => getAtPath(part, key));
    for (const child of children) if (typeof child === "object" && child !== null) stack.push(child);
  }
}

/**
 * Returns the `measurement` of `body` excluding its documents, and the inline data of those documents in `documents`.
 */
function scanBody(body: RequestBody) {
  const markers = body.source.matchAll(CACHE_MARKER);
  const measurement: PromptMeasurement = {
    tokens: 0,
    imageCount: 0,
    pdfPageCount: 0,
    hasUnmeasuredDocument: false,
    cacheLifetimes: new Set(markers.map(([, marker = ""]) => getStringAtPath(parseJson(marker), "ttl"))),
  };
  const documents: (string | undefined)[] = [];
  let mediaCharacterCount = 0;
  for (const { type, part } of POSSIBLE_MEDIA_PATTERN.test(body.source) ? iterateParts(body.parse()) : []) {
    if (TIMED_PART_TYPE.test(type)) measurement.unpricedPartType = type;
    const isImage = IMAGE_PART_TYPE.test(type);
    const isDocument =
      DOCUMENT_PART_TYPE.test(type) && !/^(text|content)$/.test(getStringAtPath(part, "source", "type"));
    if (!isImage && !isDocument) continue;
    const base64 = findInlineData(part);
    mediaCharacterCount += base64?.length ?? 0;
    if (isImage) {
      measurement.tokens += computeMaxImageTokens(readImageSize(base64));
      measurement.imageCount++;
    } else {
      documents.push(base64);
    }
  }
  measurement.tokens += estimateSourceTokens(body.source, mediaCharacterCount);
  return { measurement, documents };
}

/**
 * Computes an upper bound on the prompt size of a request in a vendor's API format. Images are measured by pixel
 * dimensions and PDFs by page count.
 */
export class PromptMeasurer {
  /** Cached by content hash, because an agent resends each document with every turn. */
  private readonly documentSizes = new LruCache<Promise<PdfSize | undefined>>(MAX_CACHED_DOCUMENTS);

  constructor(private readonly convertFile: (bytes: Buffer) => Promise<ConvertedFile>) {}

  /** Measures the prompt in `body`. If `shouldReadDocuments` is false, every document counts as unmeasured. */
  async measurePrompt(
    body: RequestBody,
    { shouldReadDocuments }: { shouldReadDocuments: boolean },
  ): Promise<PromptMeasurement> {
    const { measurement, documents } = scanBody(body);
    for (const base64 of documents) {
      const size = base64 && shouldReadDocuments ? await this.measureDocument(base64) : undefined;
      measurement.tokens += size?.maxTokens ?? 0;
      measurement.pdfPageCount += size?.pageCount ?? 0;
      measurement.hasUnmeasuredDocument ||= !size;
    }
    return { ...measurement, tokens: Math.ceil(measurement.tokens) };
  }

  private measureDocument(base64: string): Promise<PdfSize | undefined> {
    const hash = createHash("sha256").update(base64).digest("hex");
    return this.documentSizes.getOrCompute(hash, () => this.readDocument(base64, hash));
  }

  private async readDocument(base64: string, hash: string): Promise<PdfSize | undefined> {
    try {
      const file = await this.convertFile(Buffer.from(base64, "base64"));
      if (file.kind === "pdf") return measurePdf(file);
      return { pageCount: 0, maxTokens: file.kind === "image" ? computeMaxImageTokens(file) : file.tokens };
    } catch (error) {
      if (isAppError(error)) return undefined;
      // Removes `hash` from `documentSizes`, because a cached rejected promise would fail every later turn of the
      // session.
      this.documentSizes.delete(hash);
      throw error;
    }
  }
}
