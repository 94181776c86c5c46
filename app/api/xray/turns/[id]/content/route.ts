import { z } from "zod";
import { idParamsSchema, limitSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { SECTIONS } from "@/protocol/xray";

export const GET = createAuthenticatedRoute(({ app, parseParams, parseQuery }) => {
  const { section, limit } = parseQuery(z.object({ section: z.enum(SECTIONS), limit: limitSchema }));
  return app.recordingQueryService.getContent(parseParams(idParamsSchema).id, section, limit);
});
