import { Readable } from "node:stream";
import { z } from "zod";
import { createDownloadResponse } from "@/lib/http/download";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { RAW_PARTS } from "@/protocol/xray";

export const GET = createAuthenticatedRoute(async ({ app, parseParams, parseQuery }) => {
  const { part } = parseQuery(z.object({ part: z.enum(RAW_PARTS) }));
  return createDownloadResponse(
    `${part}.${part === "response" ? "txt" : "json"}`,
    "text/plain; charset=utf-8",
    Readable.from([await app.recordingQueryService.getRawPart(parseParams(idParamsSchema).id, part)]),
  );
});
