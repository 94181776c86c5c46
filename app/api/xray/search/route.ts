import { z } from "zod";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { MAX_QUERY_CHARACTERS } from "@/protocol/search";

export const POST = createAuthenticatedRoute(async ({ app, parseBody }) =>
  app.recordingQueryService.searchTurns(
    (await parseBody(z.object({ query: z.string().max(MAX_QUERY_CHARACTERS) }))).query,
  ),
);
