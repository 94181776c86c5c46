import { spawnSync } from "node:child_process";

export const formatMegabytes = (kilobytes) => `${Math.round((kilobytes * 1024) / 1e6)} MB`;

/** Returns the resident memory of process `pid` and its direct children, in kB. */
export function getResidentKilobytes(pid) {
  const rows = spawnSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).stdout.trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .reduce((sum, [rowPid, parentPid, rss]) => sum + (rowPid === pid || parentPid === pid ? rss : 0), 0);
}
