// Matches fenced code, inline code and every bold span, so that their closing delimiters are not mistaken for the start
// of a heading.
const CODE_OR_BOLD = /```[^]*?(?:```|$)|`[^`\n]*`|\*\*[^*\n]+(?:\*\*|\*?$)/g;
const SENTENCE_END = /[.!?…。！？)"”`*]/;

/**
 * Inserts a paragraph break before each bold span that directly follows a sentence and ends its line. Providers
 * concatenate the parts of a reasoning summary without a separator, as in `…two rows.**Adding rows**`.
 */
export const separateReasoningHeadings = (text: string): string =>
  text.replace(CODE_OR_BOLD, (span: string, index: number) => {
    const isAtLineEnd = (text[index + span.length] ?? "\n") === "\n" || text.startsWith("**", index + span.length);
    const isAfterSentence = SENTENCE_END.test(text.charAt(index - 1)) && !/\s/.test(text.charAt(index - 2) || " ");
    return /^\*\*\p{L}/u.test(span) && isAfterSentence && isAtLineEnd ? `\n\n${span}` : span;
  });
