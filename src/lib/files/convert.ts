import { isUtf8 } from "node:buffer";
import { fileTypeFromBuffer } from "file-type";
import type { Sharp } from "sharp";
import { MAX_IMAGE_SIDE_PX, type Attachment } from "@/protocol/files";
import { estimateTokens, IMAGE_TOKENS } from "@/protocol/token-estimate";
import { sanitizeText } from "../db/sanitize-text";
import { AppError } from "../core/errors";
import { PDF_PAGE_TOKENS } from "./pdf-page-tokens";

export interface ConvertedFile extends Pick<Attachment, "kind" | "mediaType" | "tokens"> {
  /** The converted content, stored instead of the original upload. */
  bytes?: Uint8Array;
  text?: string;
  width?: number;
  height?: number;
  parsed?: boolean;
}

const MAX_PNG_BYTES = 1_500_000;
const MAX_PIXELS = 120_000_000;
// Maximum fraction of NUL bytes in a text file. UTF-16 text and binary data far exceed it.
const MAX_NUL_RATIO = 0.01;

// 4 million characters are about one million tokens, the size of the largest available context window.
const MAX_TEXT_CHARACTERS = 4_000_000;
const IMAGE_EXTENSIONS = ["jpg", "png", "apng", "webp", "gif", "avif", "heic", "tif"];
const DOCX_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

const createUnsupportedFileError = (reason: string, cause?: unknown) =>
  new AppError("UNSUPPORTED_FILE", reason, { cause });

function assertWithinPixelLimit({ width, height }: { width: number; height: number }): void {
  if (width * height <= MAX_PIXELS) return;
  throw createUnsupportedFileError(
    `has ${Math.ceil((width * height) / 1e6)} megapixels (${width} × ${height}), over the limit of ${MAX_PIXELS / 1e6}. Scale it down.`,
  );
}

async function openImage(upload: Buffer, extension: string): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  if (extension !== "heic") {
    const image = sharp(upload, { limitInputPixels: false });
    assertWithinPixelLimit(await image.metadata());
    return image;
  }
  // The prebuilt sharp binary has no HEVC decoder. heic-decode applies the image's rotation itself.
  const { default: decodeHeic } = await import("heic-decode");
  const decodedImage = await decodeHeic({ buffer: upload });
  assertWithinPixelLimit(decodedImage);
  return sharp(decodedImage.data, { raw: { width: decodedImage.width, height: decodedImage.height, channels: 4 } });
}

/**
 * Applies the EXIF orientation, scales the image down to `MAX_IMAGE_SIDE_PX`, and strips all metadata, including the GPS
 * location.
 */
async function convertImage(upload: Buffer, extension: string): Promise<ConvertedFile> {
  const sourceImage = await openImage(upload, extension);
  const resizedImage = sourceImage
    .autoOrient()
    .resize(MAX_IMAGE_SIDE_PX, MAX_IMAGE_SIDE_PX, { fit: "inside", withoutEnlargement: true });
  // Keeps PNG input lossless up to `MAX_PNG_BYTES`, so that text in screenshots has no JPEG artifacts.
  const pngOutput =
    extension === "png" ? await resizedImage.clone().png().toBuffer({ resolveWithObject: true }) : undefined;
  const { data, info } =
    pngOutput && pngOutput.data.length <= MAX_PNG_BYTES
      ? pngOutput
      : await resizedImage.flatten({ background: "#fff" }).jpeg({ quality: 84 }).toBuffer({ resolveWithObject: true });
  return {
    kind: "image",
    mediaType: `image/${info.format}`,
    bytes: data,
    width: info.width,
    height: info.height,
    tokens: IMAGE_TOKENS,
  };
}

async function readPdf(upload: Buffer): Promise<ConvertedFile> {
  const { extractText } = await import("unpdf");
  const { totalPages, text: pages } = await extractText(new Uint8Array(upload)).catch((error: unknown) => {
    throw error instanceof Error && error.name === "PasswordException"
      ? createUnsupportedFileError("is protected by a password. Save a copy without one.", error)
      : error;
  });
  const text = sanitizeText(pages.join("\n\n").slice(0, MAX_TEXT_CHARACTERS));
  return {
    kind: "pdf",
    mediaType: "application/pdf",
    text,
    tokens: estimateTokens(text) + totalPages * PDF_PAGE_TOKENS,
  };
}

function createTextResult(rawText: string, mediaType: string): ConvertedFile {
  if (!rawText.trim()) throw createUnsupportedFileError("has no text in it.");
  if (rawText.length > MAX_TEXT_CHARACTERS)
    throw createUnsupportedFileError("is over 4 million characters, which no model can read. Attach a part of it.");
  const text = sanitizeText(rawText.replace(/\r\n?/g, "\n"));
  return { kind: "text", mediaType, text, tokens: estimateTokens(text) };
}

/** Decodes `upload` as UTF-8, replacing each NUL with U+FFFD. Throws if the NUL ratio exceeds `MAX_NUL_RATIO`. */
function readPlainText(upload: Buffer): ConvertedFile {
  const maxNulCount = Math.max(1, upload.length * MAX_NUL_RATIO);
  let nulCount = 0;
  for (let index = upload.indexOf(0); index >= 0; index = upload.indexOf(0, index + 1)) {
    nulCount++;
    if (nulCount > maxNulCount)
      throw createUnsupportedFileError(
        "has many NUL bytes, so it is binary data or UTF-16 text. If it is text, save it as UTF-8.",
      );
  }
  return createTextResult(new TextDecoder().decode(upload), "text/plain");
}

const createUnsupportedTypeError = (extension: string) =>
  createUnsupportedFileError(
    `holds .${extension} data, which cannot be attached. Use a photo, PDF, .docx, CSV or text file.`,
  );

/**
 * Converts `upload` according to the type detected from its content. The message of a thrown `AppError` is a predicate,
 * to which the caller prepends the file name.
 */
export async function convertUpload(upload: Buffer): Promise<ConvertedFile> {
  // Checks for a UTF-16 byte-order mark first: no binary format starts with one, but it can be misdetected as an MPEG
  // frame.
  const isUtf16 = ["fffe", "feff"].includes(upload.toString("hex", 0, 2));
  const extension = isUtf16 ? undefined : (await fileTypeFromBuffer(upload))?.ext;
  if (extension === "pdf") return readPdf(upload);
  // Text can start with a binary signature (such as "BM"), so a signature counts only if `upload` also contains a NUL.
  if (isUtf8(upload) && !(extension && upload.includes(0))) return readPlainText(upload);
  if (extension && IMAGE_EXTENSIONS.includes(extension)) return convertImage(upload, extension);
  // Checks for "word/document.xml", because a re-zipped .docx with reordered entries can be detected as "zip".
  if (extension === "docx" || (extension === "zip" && upload.includes("word/document.xml"))) {
    const { default: mammoth } = await import("mammoth");
    return createTextResult((await mammoth.extractRawText({ buffer: upload })).value, DOCX_MEDIA_TYPE);
  }
  throw extension
    ? createUnsupportedTypeError(extension)
    : createUnsupportedFileError("is not UTF-8 text, nor a photo, PDF or .docx. If it is text, save it as UTF-8.");
}
