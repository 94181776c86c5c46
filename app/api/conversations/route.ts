import { z } from "zod";
import { uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";

const querySchema = z.object({
  archived: z.stringbool().default(false),
  projectId: uuidSchema.optional(),
  cursor: z
    .string()
    .regex(/^\d{1,15}_[\da-f-]{36}$/, "must be the nextCursor of an earlier page")
    .optional(),
});

export const GET = createAuthenticatedRoute(({ app, parseQuery }) =>
  app.presenter.listConversations(parseQuery(querySchema)),
);
