import { createArchiveFileName } from "@/protocol/import-export";
import { createDownloadResponse } from "@/lib/http/download";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app }) =>
  createDownloadResponse(createArchiveFileName(), "application/zip", app.jobRunner.runExport()),
);
