import { z } from "zod";
import { idParamsSchema } from "@/lib/http/input";
import { uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { MAX_COMPARED_ANSWERS } from "@/protocol/conversation";

const querySchema = z.object({
  with: z
    .string()
    .transform((ids) => ids.split(","))
    .pipe(z.array(uuidSchema).max(MAX_COMPARED_ANSWERS))
    .default([]),
});

export const GET = createAuthenticatedRoute(({ app, parseParams, parseQuery, streamEvents }) =>
  streamEvents(app.generationStreams.subscribe(parseParams(idParamsSchema).id, ...parseQuery(querySchema).with)),
);
