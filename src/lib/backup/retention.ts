import { DAY_MS } from "@/protocol/time";
import type { BackupMetadata } from "./backup-list";

const RETENTION_COUNTS = { latest: 3, upgrades: 3, days: 7, weeks: 4 };

type RetentionCandidate = Pick<BackupMetadata, "takenAt" | "reason" | "bytes">;

const getDayIndex = ({ takenAt }: RetentionCandidate) =>
  Math.floor((takenAt - new Date(takenAt).getTimezoneOffset() * 60_000) / DAY_MS);
// Day index 0 was a Thursday, so the offset of 3 makes weeks end on Sunday.
const getWeekIndex = (backup: RetentionCandidate) => Math.floor((getDayIndex(backup) + 3) / 7);

function selectNewestPerPeriod<Backup extends RetentionCandidate>(
  backups: Backup[],
  getPeriodIndex: (backup: RetentionCandidate) => number,
): Backup[] {
  return [...Map.groupBy(backups, getPeriodIndex).values()].flatMap((periodBackups) => periodBackups.slice(0, 1));
}

/**
 * Returns the entries of `backups` (sorted newest first) that the retention policy expires. Only days and weeks that
 * have a backup count, so a long gap expires none. The latest 3 are always retained, so that a backup taken just after
 * a mistake does not replace the one taken just before.
 */
export function selectExpiredBackups<Backup extends RetentionCandidate>(backups: Backup[]): Backup[] {
  const dailyBackups = selectNewestPerPeriod(backups, getDayIndex).slice(0, RETENTION_COUNTS.days);
  const weeklyBackups = selectNewestPerPeriod(backups, getWeekIndex).filter((backup) => !dailyBackups.includes(backup));
  // Retains the last backup that is over twice the size of the newest. A database file does not shrink, so a much
  // smaller one was recreated or emptied.
  const [newestBackup] = backups;
  const lastLargerBackup = backups.find(({ bytes }) => newestBackup && bytes > 2 * newestBackup.bytes);
  const retainedBackups = new Set([
    lastLargerBackup,
    ...backups.slice(0, RETENTION_COUNTS.latest),
    ...backups.filter(({ reason }) => reason === "upgrade").slice(0, RETENTION_COUNTS.upgrades),
    ...dailyBackups,
    ...weeklyBackups.slice(0, RETENTION_COUNTS.weeks),
  ]);
  return backups.filter((backup) => !retainedBackups.has(backup));
}
