/**
 * Replaces NUL characters and lone surrogates in `text` with U+FFFD. SQLite's text functions stop at NUL, and UTF-8
 * cannot encode a lone surrogate.
 */
export const sanitizeText = (text: string) => text.toWellFormed().replaceAll("\0", "\uFFFD");
