import { z } from "zod";
import { idParamsSchema, limitSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app, parseParams, parseQuery }) =>
  app.recordingQueryService.listTurns(
    parseParams(idParamsSchema).id,
    parseQuery(z.object({ limit: limitSchema })).limit,
  ),
);

export const PATCH = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { starred, holding } = await parseBody(
    z.strictObject({ starred: z.boolean(), holding: z.boolean() }).partial(),
  );
  await app.recordingQueryService.updateThread(parseParams(idParamsSchema).id, {
    isStarred: starred,
    isApprovalRequired: holding,
  });
});

export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.recordings.deleteThread(parseParams(idParamsSchema).id),
);
