// Token counts of images and PDFs. No constant or formula here is shared with the app's estimator.
import { imageMeta } from "image-meta";
import { MODELS } from "./catalog";

const PIXELS_PER_TOKEN = 750;
const MAX_IMAGE_TOKENS = 1590;
const MAX_HIGH_RESOLUTION_IMAGE_TOKENS = 4784;
const PDF_PAGE_IMAGE_TOKENS = 1500;
const OCR_PAGE_USD = 0.002;
/** Page count of any PDF that a request refers to by URL. The simulator fetches nothing. */
const REMOTE_PDF_PAGE_COUNT = 100;

const IMAGE_PART_TYPES = ["image", "image_url", "input_image"];
const PDF_PART_TYPES = ["document", "file", "input_file"];

/** Returns the inline bytes of a content part in any of the three API formats, or undefined for a URL. */
function decodePart(part) {
  const url = part.image_url?.url ?? part.image_url ?? part.file?.file_data ?? part.file_data ?? "";
  const base64 = part.source?.data ?? (url.startsWith("data:") ? url.slice(url.indexOf(",") + 1) : undefined);
  return base64 === undefined ? undefined : Buffer.from(base64, "base64");
}

export const isMediaPart = (part) =>
  [...IMAGE_PART_TYPES, ...PDF_PART_TYPES].includes(part?.type) && part.source?.type !== "text";

function countPixels(bytes) {
  try {
    const { width, height } = imageMeta(bytes);
    return width * height;
  } catch {
    // An image given by URL, or with unparsable bytes, is billed at the maximum size.
    return Infinity;
  }
}

/** Returns the page and character counts of a PDF. Supports only uncompressed PDFs, which the tests generate. */
function measurePdf(bytes) {
  if (!bytes) return { pageCount: REMOTE_PDF_PAGE_COUNT, characterCount: 0 };
  const source = bytes.toString("latin1");
  return {
    pageCount: source.match(/\/Type\s*\/Page\b/g)?.length ?? 1,
    characterCount: (source.match(/\([^()]*\)\s*Tj/g) ?? []).join("").length,
  };
}

/** Returns the prompt tokens and the OCR fee of one media `part` of the request `body`, when sent to `model`. */
export function measureMediaPart(part, body, model) {
  const bytes = decodePart(part);
  if (IMAGE_PART_TYPES.includes(part.type)) {
    const maxTokens = model?.id === MODELS.horizon ? MAX_HIGH_RESOLUTION_IMAGE_TOKENS : MAX_IMAGE_TOKENS;
    return { tokens: Math.min(maxTokens, Math.ceil(countPixels(bytes) / PIXELS_PER_TOKEN)), feeUsd: 0 };
  }
  const { pageCount, characterCount } = measurePdf(bytes);
  const defaultEngine = model?.architecture.input_modalities.includes("file") === false ? "mistral-ocr" : "native";
  const engine = body?.plugins?.find(({ id }) => id === "file-parser")?.pdf?.engine ?? defaultEngine;
  return {
    tokens: Math.ceil(characterCount / 4) + (engine === "native" ? pageCount * PDF_PAGE_IMAGE_TOKENS : 0),
    feeUsd: engine === "mistral-ocr" ? pageCount * OCR_PAGE_USD : 0,
  };
}

/** Splits a JSON `value` into its media parts and the serialization of everything else. */
export function extractMediaParts(value) {
  const mediaParts = [];
  const json = JSON.stringify(value, (_key, child) => {
    if (!isMediaPart(child)) return child;
    mediaParts.push(child);
    return null;
  });
  return { mediaParts, json };
}
