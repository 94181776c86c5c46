import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

// The recordings and real catalogs are third-party data, so they are not in the repository.
const sharedDirectory = process.env.SHARED_DIR;

export const hasSharedData = Boolean(sharedDirectory && existsSync(join(sharedDirectory, "openrouter")));
export const SKIP_REASON_SUFFIX = hasSharedData ? "" : " (skipped: set SHARED_DIR to the directory of recordings)";

const getSharedPath = (path) => join(sharedDirectory, path);
export const readSharedFile = (path) => readFileSync(getSharedPath(path));
export const readSharedJson = (path) => JSON.parse(readSharedFile(path).toString());
