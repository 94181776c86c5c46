import { estimateTokens } from "@/protocol/token-estimate";

// Every time zone offset is a multiple of 15 minutes, so the date is constant within such an interval.
const QUARTER_HOUR_MS = 15 * 60_000;

let cachedFormat: { timeZone: string; format: Intl.DateTimeFormat; interval?: number; date: string } | undefined;

/** Formats `timeMs` (Unix time) as "Friday, 2027-01-08" in `timeZone`. */
export function formatDate(timeMs: number, timeZone: string): string {
  // Constructing an `Intl.DateTimeFormat` takes about 100 times as long as calling `format`.
  if (cachedFormat?.timeZone !== timeZone) {
    const dateFormatOptions = { weekday: "long", year: "numeric", month: "2-digit", day: "2-digit" } as const;
    cachedFormat = { timeZone, format: new Intl.DateTimeFormat("en-CA", { timeZone, ...dateFormatOptions }), date: "" };
  }
  const intervalIndex = Math.floor(timeMs / QUARTER_HOUR_MS);
  if (cachedFormat.interval !== intervalIndex) {
    cachedFormat.interval = intervalIndex;
    cachedFormat.date = cachedFormat.format.format(timeMs);
  }
  return cachedFormat.date;
}

/**
 * Formats the tag that precedes the first prompt of each later day, so that a date change does not invalidate the
 * cached prefix.
 */
export const formatDateTag = (date: string) => `<current_date>${date}</current_date>`;

export const DATE_TAG_TOKENS = estimateTokens(formatDateTag("Wednesday, 2000-01-01")) + 2;

/** Builds the built-in system prompt. It contains no time of day, and depends only on `startDate` and `timeZone`. */
export function buildSystemPrompt(startDate: string, timeZone: string): string {
  return (
    `Today's date is ${startDate}, unless a message has a current_date tag: then the last such tag gives today's date. ` +
    `The user's time zone is ${timeZone}. ` +
    "This app renders Markdown, TeX math, Mermaid blocks, and HTML or SVG blocks in a preview without network access."
  );
}
