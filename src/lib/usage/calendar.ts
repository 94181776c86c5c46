import { TZDate } from "@date-fns/tz";

/** A half-open interval of Unix timestamps in milliseconds: `end` is exclusive. */
export interface TimeRange {
  start: number;
  end: number;
}

export const getServerTimeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * Returns midnight in `timeZone`, `dayOffset` calendar days after the day of `timestamp`. Calendar days can have 23 or
 * 25 hours.
 */
export function getStartOfDay(timestamp: number, timeZone: string, dayOffset = 0): number {
  const localDate = new TZDate(timestamp, timeZone);
  return new TZDate(localDate.getFullYear(), localDate.getMonth(), localDate.getDate() + dayOffset, timeZone).getTime();
}

export function getStartOfMonth(timestamp: number, timeZone: string, monthOffset = 0): number {
  const localDate = new TZDate(timestamp, timeZone);
  return new TZDate(localDate.getFullYear(), localDate.getMonth() + monthOffset, 1, timeZone).getTime();
}
