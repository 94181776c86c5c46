import { DAY_MS } from "@/protocol/time";

// Creates an en-US date formatter, because the interface is in English on every device. `Intl.DateTimeFormat` is
// constructed on first use, since that takes a few milliseconds.
function createDateFormatter(options: Intl.DateTimeFormatOptions) {
  let dateTimeFormat: Intl.DateTimeFormat | undefined;
  return (timestamp: number) => (dateTimeFormat ??= new Intl.DateTimeFormat("en-US", options)).format(timestamp);
}

const padTwoDigits = (value: number) => String(value).padStart(2, "0");
const getStartOfDay = (timestamp: number) => new Date(timestamp).setHours(0, 0, 0, 0);

export const formatDay = createDateFormatter({ month: "short", day: "numeric" });
export const formatDate = createDateFormatter({ dateStyle: "medium" });
export const formatMonth = createDateFormatter({ month: "long", year: "numeric" });
export const formatTimeOfDay = (timestamp: number) =>
  `${padTwoDigits(new Date(timestamp).getHours())}:${padTwoDigits(new Date(timestamp).getMinutes())}`;
export const formatDateTime = (timestamp: number) => `${formatDate(timestamp)} ${formatTimeOfDay(timestamp)}`;

/**
 * Returns the number of calendar days since `timestamp`. Rounds the result, because a day with a DST transition is not
 * 24 hours long.
 */
export const countDaysSince = (timestamp: number) =>
  Math.round((getStartOfDay(Date.now()) - getStartOfDay(timestamp)) / DAY_MS);

/**
 * Formats `timestamp` as a time if it is today, as a month and day if it is in this year, and as a full date otherwise.
 */
export function formatCompactTimestamp(timestamp: number): string {
  if (countDaysSince(timestamp) === 0) return formatTimeOfDay(timestamp);
  return new Date(timestamp).getFullYear() === new Date().getFullYear() ? formatDay(timestamp) : formatDate(timestamp);
}
