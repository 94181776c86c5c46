import { z } from "zod";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.branchDeletionService.delete(parseParams(idParamsSchema).id),
);

export const PATCH = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) =>
  app.conversationUpdateService.pinMessage(
    parseParams(idParamsSchema).id,
    (await parseBody(z.object({ pinned: z.boolean() }))).pinned,
  ),
);
