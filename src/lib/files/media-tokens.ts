// Upper bounds of the prompt tokens that hosts bill for an image or a PDF.
import { estimateTokens, IMAGE_TOKENS } from "@/protocol/token-estimate";
import type { ConvertedFile } from "./convert";
import type { ContextFile } from "./file-store";
import { PDF_PAGE_TOKENS } from "./pdf-page-tokens";

// A host renders each PDF page as an image, and bills it in addition to the page's text.
const MAX_PDF_PAGE_TOKENS = 3000;
// The smallest image patches are 20 × 20 pixels, and the hosts that use them downscale to about 4,096 tokens.
const FINE_PIXELS_PER_TOKEN = 400;
const MAX_FINE_IMAGE_TOKENS = 4096;
const COARSE_PIXELS_PER_TOKEN = 750;
// The highest per-image limit of any host. It applies when the dimensions are unknown.
const UNMEASURED_IMAGE_TOKENS = 16_384;

export function computeMaxImageTokens({ width, height }: { width?: number | null; height?: number | null }): number {
  if (!width || !height) return UNMEASURED_IMAGE_TOKENS;
  const pixelCount = width * height;
  const fineTokens = Math.min(pixelCount / FINE_PIXELS_PER_TOKEN, MAX_FINE_IMAGE_TOKENS);
  return Math.ceil(Math.max(IMAGE_TOKENS, fineTokens, pixelCount / COARSE_PIXELS_PER_TOKEN));
}

/** Returns the maximum number of tokens that a host can bill for the image or PDF `file` beyond `file.tokens`. */
export function computeExtraFileTokens(file: ContextFile): number {
  return Math.max(0, (file.kind === "pdf" ? measurePdf(file).maxTokens : computeMaxImageTokens(file)) - file.tokens);
}

export interface PdfSize {
  pageCount: number;
  maxTokens: number;
}

/** Recovers the page count from the converter's `tokens`, which is the estimate of `text` plus a constant per page. */
export function measurePdf({ tokens, text }: Pick<ConvertedFile, "tokens"> & { text?: string | null }): PdfSize {
  const textTokens = estimateTokens(text ?? "");
  const pageCount = Math.max(1, Math.round((tokens - textTokens) / PDF_PAGE_TOKENS));
  return { pageCount, maxTokens: textTokens + pageCount * MAX_PDF_PAGE_TOKENS };
}
