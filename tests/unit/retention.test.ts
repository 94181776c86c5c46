import * as fc from "fast-check";
import { expect, test } from "vitest";
import { selectExpiredBackups } from "@/lib/backup/retention";

const HOUR_MS = 3_600_000;
const START_TIME_MS = new Date(2027, 0, 4, 3, 30).getTime();

function simulateRetention(backups) {
  return backups.reduce((retainedBackups, backup) => {
    const allBackups = [backup, ...retainedBackups];
    const expiredBackups = selectExpiredBackups(allBackups);
    return allBackups.filter((candidate) => !expiredBackups.includes(candidate));
  }, []);
}

test("100 nightly backups are reduced to 7 daily and 4 weekly backups", () => {
  const nightlyBackups = Array.from({ length: 100 }, (_, day) => ({
    day,
    takenAt: new Date(2027, 0, 4 + day, 3, 30).getTime(),
    reason: "routine",
  }));
  expect(simulateRetention(nightlyBackups).map(({ day }) => day)).toEqual([99, 98, 97, 96, 95, 94, 93, 90, 83, 76, 69]);
});

test("for any schedule, the newest backups, the last upgrade backup and the last 7 daily backups are retained, and the count is bounded", async () => {
  const scheduleArbitrary = fc.array(
    fc.tuple(
      fc.oneof(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 1, max: 2000 })),
      fc.constantFrom("routine", "upgrade"),
    ),
    { minLength: 1, maxLength: 80, size: "max" },
  );
  await fc.assert(
    fc.property(scheduleArbitrary, (schedule) => {
      let takenAt = START_TIME_MS;
      const backups = schedule.map(([intervalHours, reason]) => ({
        takenAt: (takenAt += intervalHours * HOUR_MS),
        reason,
      }));
      const retainedBackups = simulateRetention(backups);
      const dailyBackups = [
        ...new Map(backups.map((backup) => [new Date(backup.takenAt).toDateString(), backup])).values(),
      ];
      expect(retainedBackups).toEqual(
        expect.arrayContaining([
          ...backups.slice(-3),
          ...dailyBackups.slice(-7),
          ...backups.filter(({ reason }) => reason === "upgrade").slice(-1),
        ]),
      );
      expect(retainedBackups.length).toBeLessThanOrEqual(16);
    }),
  );
});

test("backups of a database that was lost and recreated never expire the last backup of the original database", () => {
  const sizesBytes = [9e6, 9.1e6, ...Array(200).fill(2e5)];
  const retainedBackups = simulateRetention(
    sizesBytes.map((bytes, index) => ({ takenAt: START_TIME_MS + index * 9 * HOUR_MS, reason: "routine", bytes })),
  );
  expect(retainedBackups.at(-1).bytes).toBe(9.1e6);
});
