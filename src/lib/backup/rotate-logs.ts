import { createReadStream, createWriteStream } from "node:fs";
import { readdir, rm, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { formatFileTimestamp } from "./create-backup";

const ROTATION_THRESHOLD_BYTES = 5_000_000;
const MAX_ROTATED_LOGS = 5;

/**
 * Compresses and truncates each large log in `logDirectory`. Copies instead of renaming, because launchd keeps the file
 * open and would keep writing to the renamed file.
 */
export async function rotateLogs(logDirectory: string): Promise<void> {
  const fileNames = await readdir(logDirectory);
  for (const name of fileNames.filter((fileName) => fileName.endsWith(".log"))) {
    const path = join(logDirectory, name);
    if ((await stat(path)).size < ROTATION_THRESHOLD_BYTES) continue;
    await pipeline(
      createReadStream(path),
      createGzip(),
      createWriteStream(`${path}.${formatFileTimestamp(Date.now())}.gz`),
    );
    await truncate(path);
    const rotatedNames = fileNames.filter((fileName) => fileName.startsWith(`${name}.`)).sort();
    for (const expiredName of rotatedNames.slice(0, 1 - MAX_ROTATED_LOGS)) await rm(join(logDirectory, expiredName));
  }
}
