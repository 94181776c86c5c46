import { createWriteStream, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { completePendingRestore } from "@/lib/backup/pending-restore";
import { DATABASE_FILE } from "@/lib/db/database";
import { FileStore } from "@/lib/files/file-store";
import { ARCHIVE_ENTRY_NAMES } from "@/lib/import-export/export-format";
import { JobRunner } from "@/lib/processes/job-runner";
import { AppError } from "@/lib/core/errors";
import { formatCount } from "@/protocol/format";
import { createArchiveFileName, formatImportReport, EMPTY_IMPORT_REPORT } from "@/protocol/import-export";
import { loadCurrentConfig, withDatabase } from "../support/installation";
import { sanitizeForTerminal } from "../support/terminal";

const CLEAR_LINE_SEQUENCE = "\r\x1b[K";

export async function importFiles(paths: string[]): Promise<void> {
  const jobRunner = await withDatabase((_db, config) => new JobRunner(config));
  for (const path of paths) {
    if (paths.length > 1) console.log(sanitizeForTerminal(path));
    let report = EMPTY_IMPORT_REPORT;
    let lastPrintedDecile = 0;
    const importPromise = jobRunner.runImport(resolve(path), (progress) => {
      report = progress;
      const line = `${Math.floor(report.share * 100)}% read, ${report.messages.toLocaleString("en")} messages`;
      if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE_SEQUENCE + line);
      else if (report.share < 1 && report.messages > 0) {
        const decile = Math.floor(report.share * 10);
        if (decile > lastPrintedDecile) console.error(line);
        lastPrintedDecile = decile;
      }
    });
    await importPromise.finally(() => process.stderr.isTTY && process.stderr.write(CLEAR_LINE_SEQUENCE));
    const errorCountText = report.faultCount > 0 ? ` ${formatCount(report.faultCount, "problem")}:` : "";
    console.log(
      [
        formatImportReport(report) + errorCountText,
        ...report.faults.map((errorMessage) => `  ${sanitizeForTerminal(errorMessage)}`),
      ].join("\n"),
    );
    if (report.incomplete || (report.faultCount > 0 && report.added + report.extended + report.unchanged === 0))
      process.exitCode = 1;
  }
}

export async function exportAllData(targetPath = "."): Promise<void> {
  const { dataDir } = loadCurrentConfig();
  await completePendingRestore(dataDir);
  if (!existsSync(join(dataDir, DATABASE_FILE)))
    throw new AppError("NOT_FOUND", `There is no database in ${dataDir} to export. Check DATA_DIR.`);
  const isDirectory = existsSync(targetPath) && statSync(targetPath).isDirectory();
  const path = isDirectory ? resolve(targetPath, createArchiveFileName()) : resolve(targetPath);
  if (existsSync(path)) throw new AppError("CONFLICT", `${path} exists already. Give another name.`);
  if (!existsSync(dirname(path))) throw new AppError("NOT_FOUND", `There is no folder ${dirname(path)}.`);

  const [jobRunner, missingFileNames] = await withDatabase(
    (db, config) => [new JobRunner(config), new FileStore(db, dataDir).listMissingFileNames()] as const,
  );
  const temporaryPath = `${path}.part`;
  try {
    await pipeline(jobRunner.runExport(), createWriteStream(temporaryPath, { flush: true }));
    renameSync(temporaryPath, path);
  } finally {
    rmSync(temporaryPath, { force: true });
  }
  if (missingFileNames.length > 0)
    console.error(
      `The archive lacks ${formatCount(missingFileNames.length, "file")} no longer on the disk, named in its ${ARCHIVE_ENTRY_NAMES.missingFiles}. A backup may hold them.`,
    );
  console.log(path);
}
