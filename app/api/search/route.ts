import { z } from "zod";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { MAX_HITS, MAX_QUERY_CHARACTERS } from "@/protocol/search";

const bodySchema = z.object({
  query: z.string().max(MAX_QUERY_CHARACTERS),
  limit: z.int().min(1).max(MAX_HITS).optional(),
});

// Uses POST to keep `query` out of the URL, which the tunnel logs.
export const POST = createAuthenticatedRoute(async ({ app, parseBody, request }) => {
  const { query, limit } = await parseBody(bodySchema);
  return { hits: await app.searchIndex.searchWithSnippets(query, limit, request.signal) };
});
