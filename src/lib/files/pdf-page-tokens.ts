/** Estimated tokens of a PDF page's image. Stored `files.tokens` values include it, so it must not change. */
export const PDF_PAGE_TOKENS = 800;
