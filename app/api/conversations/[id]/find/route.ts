import { z } from "zod";
import { findInActivePath } from "@/lib/chat/active-path";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { MAX_QUERY_CHARACTERS } from "@/protocol/search";

const bodySchema = z.object({ query: z.string().max(MAX_QUERY_CHARACTERS) });

export const POST = createAuthenticatedRoute(async ({ app, parseParams, parseBody, request }) => ({
  matches: await findInActivePath(
    app,
    parseParams(idParamsSchema).id,
    (await parseBody(bodySchema)).query,
    request.signal,
  ),
}));
