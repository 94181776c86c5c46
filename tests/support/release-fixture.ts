import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { DAY_MS } from "@/protocol/time";
import { AppServer, ROOT_DIRECTORY } from "./app-server";

export const FIXTURE_DIRECTORY = join(ROOT_DIRECTORY, "tests/fixtures/release-0.1.0");

export const readFixtureJson = (name) => JSON.parse(readFileSync(join(FIXTURE_DIRECTORY, name), "utf8"));

/** Extracts the fixture's zip `name` into `directory`, and returns `directory`. */
export function extractFixture(name, directory) {
  for (const [path, bytes] of Object.entries(unzipSync(readFileSync(join(FIXTURE_DIRECTORY, name))))) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), bytes);
  }
  return directory;
}

/**
 * Starts a server on the release's data directory. Its sessions and unsent uploads are renewed first, because they
 * would otherwise have expired.
 */
export async function startReleaseServer(upstream) {
  const server = await AppServer.create(upstream);
  extractFixture("data.zip", server.dataDir);
  server.runSql("update sessions set last_used_at = ?", Date.now());
  server.runSql("update files set held_until = ? where held_until > 0", Date.now() + DAY_MS);
  return server.start();
}
