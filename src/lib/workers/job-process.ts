// Entry point of the child process that runs one job and exits. Started by `JobRunner`.
import { createBackup } from "../backup/create-backup";
import { openDatabase } from "../db/database";
import { serializeError } from "../core/logger";
import { toAppError } from "../core/errors";
import type { JobMessage, JobRequest } from "../processes/job-runner";

const sendToParent = (message: JobMessage) => new Promise((resolve) => process.send?.(message, resolve));

async function runJob(request: JobRequest): Promise<void> {
  if (request.kind === "backup") return void (await createBackup(request, "routine"));
  const { dataDir } = request;
  const db = openDatabase(dataDir);
  if (request.kind === "export") {
    const { exportArchive } = await import("../import-export/export-archive");
    await exportArchive(db, dataDir, process.stdout);
    await new Promise((resolve) => process.stdout.write("", resolve));
  } else {
    const { importHistory } = await import("../import-export/import-history");
    await sendToParent({
      progress: await importHistory(db, dataDir, request.path, (progress) => void sendToParent({ progress })),
    });
  }
  db.$client.close();
}

process.once("disconnect", () => process.exit(1));
process.once("message", (request: JobRequest) => {
  runJob(request).then(
    () => process.exit(0),
    (error: unknown) =>
      sendToParent({ errorDetails: toAppError(error).details, cause: serializeError(error) }).then(() =>
        process.exit(1),
      ),
  );
});
