import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Returns the names of the files under `directory` whose raw bytes contain `text`, so SQLite free pages and indexes are
 * searched too.
 */
export const findFilesContaining = (text, directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);
