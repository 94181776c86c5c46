import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** @param {string} name */
export const getExecutableCandidates = (name) =>
  [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"].map((directory) => join(directory, name));

/** @param {string} name */
export const findProgram = (name) => getExecutableCandidates(name).find(existsSync);

/**
 * Installs the packages `names` with apt-get. Does nothing unless running as root on Debian, as in CI.
 * @param {string[]} packageNames
 */
export function installFromDebian(...packageNames) {
  if (process.getuid?.() !== 0 || !existsSync("/etc/debian_version")) return;
  const script = `apt-get update -q && apt-get install -qy --no-install-recommends ${packageNames.join(" ")}`;
  // RUNLEVEL=1 prevents an installed package from starting its service.
  spawnSync("sh", ["-c", script], {
    stdio: ["ignore", 2, 2],
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive", RUNLEVEL: "1" },
  });
}

/**
 * Installs the programs in `names` that are not on PATH, if possible. Tests that need a missing program are reported as
 * skipped.
 * @param {string[]} names
 */
export function ensurePrograms(names) {
  const missingNames = names.filter((name) => !findProgram(name));
  if (missingNames.length > 0) installFromDebian(...missingNames);
}
