import { createDownloadResponse } from "@/lib/http/download";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(async ({ app, parseParams }) => {
  const { id } = await app.recordingQueryService.getThread(parseParams(idParamsSchema).id);
  return createDownloadResponse(
    `thread-${id.slice(0, 8)}.jsonl`,
    "application/jsonl",
    app.recordingQueryService.exportThread(id),
  );
});
