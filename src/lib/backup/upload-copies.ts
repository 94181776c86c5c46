import { createHash } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import { copyFile, link, mkdir, open, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { DATABASE_FILE, readDatabase } from "../db/database";
import { UPLOADS_DIRECTORY } from "../files/file-store";

/** Returns whether the file at `path` is readable and its SHA-256 hash equals `id`. */
async function hasValidChecksum(path: string, id: string): Promise<boolean> {
  const hash = createHash("sha256");
  return pipeline(createReadStream(path), hash).then(
    () => hash.digest("hex") === id,
    () => false,
  );
}

export async function flushToDisk(path: string): Promise<void> {
  const file = await open(path, "r+");
  await file.sync().finally(() => file.close());
}

async function copyAndFlush(sourcePath: string, targetPath: string): Promise<void> {
  await copyFile(sourcePath, targetPath, constants.COPYFILE_FICLONE);
  await flushToDisk(targetPath);
}

interface UploadSource {
  directory: string;
  /**
   * Whether a hard link may replace a copy. Must be false between a backup and live data, where corruption would affect
   * both.
   */
  allowHardLink: boolean;
}

/**
 * Copies every upload listed in the database of `targetDirectory` into that directory, each from the first of `sources`
 * with a valid checksum.
 */
export async function collectUploads(
  targetDirectory: string,
  sources: UploadSource[],
): Promise<{ bytes: number; missingFiles: string[] }> {
  const fileRows = readDatabase(join(targetDirectory, DATABASE_FILE), (client) => {
    // A database from an older release may have no `project_files` table.
    const hasProjects = client.prepare("select 1 from sqlite_schema where name = 'project_files'").get();
    const referencedIdsQuery = `select file_id from message_files ${hasProjects ? "union select file_id from project_files" : ""}`;
    return client
      .prepare<[], { id: string; used: number }>(`select id, id in (${referencedIdsQuery}) used from files`)
      .all();
  });
  await mkdir(join(targetDirectory, UPLOADS_DIRECTORY), { recursive: true });

  const collectUpload = async (id: string) => {
    for (const source of /^[\da-f]{64}$/.test(id) ? sources : []) {
      const [sourcePath, targetPath] = [
        join(source.directory, UPLOADS_DIRECTORY, id),
        join(targetDirectory, UPLOADS_DIRECTORY, id),
      ];
      if (!(await hasValidChecksum(sourcePath, id))) continue;
      // Falls back to copying, because exFAT drives and network shares do not support hard links.
      await (source.allowHardLink
        ? link(sourcePath, targetPath).catch(() => copyAndFlush(sourcePath, targetPath))
        : copyAndFlush(sourcePath, targetPath));
      return (await stat(targetPath)).size;
    }
    return undefined;
  };

  const summary = { bytes: 0, missingFiles: new Array<string>() };
  for (const { id, used } of fileRows) {
    const sizeBytes = await collectUpload(id);
    summary.bytes += sizeBytes ?? 0;
    if (sizeBytes === undefined && used) summary.missingFiles.push(id);
  }
  return summary;
}
