import { z } from "zod";
import { limitSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app, parseQuery }) => {
  const { source, limit } = parseQuery(z.object({ source: z.string().max(100), limit: limitSchema }));
  return app.recordingQueryService.listThreads(source, limit);
});
