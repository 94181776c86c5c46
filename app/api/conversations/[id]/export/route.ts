import { z } from "zod";
import { exportConversation } from "@/lib/import-export/export-conversation";
import { createDownloadResponse } from "@/lib/http/download";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { EXPORT_FORMATS } from "@/protocol/import-export";

const querySchema = z.object({ format: z.enum(["markdown", "json"]).default("markdown") });

export const GET = createAuthenticatedRoute(({ app, parseParams, parseQuery }) => {
  const { format } = parseQuery(querySchema);
  const { extension, mediaType } = EXPORT_FORMATS[format];
  const chunks = exportConversation(app.db, app.conversations.get(parseParams(idParamsSchema).id), format);
  return createDownloadResponse(`conversation.${extension}`, `${mediaType}; charset=utf-8`, chunks);
});
