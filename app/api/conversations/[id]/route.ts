import { z } from "zod";
import { comparedAnswerIdsSchema } from "@/lib/chat/request-schemas";
import { idParamsSchema, createTextSchema } from "@/lib/http/input";
import { uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { conversationOptionsSchema, optionChangesSchema } from "@/lib/settings/schema";
import { MAX_TITLE_CHARACTERS } from "@/protocol/conversation";

const depthSchema = z.coerce.number().int().nonnegative().optional();
const paginationSchema = z.object({ before: depthSchema, since: depthSchema });
const changesSchema = z
  .strictObject({
    title: createTextSchema(MAX_TITLE_CHARACTERS),
    pinned: z.boolean(),
    archived: z.boolean(),
    options: conversationOptionsSchema,
    optionChanges: optionChangesSchema,
    projectId: uuidSchema.nullable(),
    comparing: comparedAnswerIdsSchema.nullable(),
  })
  .partial();

export const GET = createAuthenticatedRoute(({ app, parseParams, parseQuery }) =>
  app.presenter.getPage(parseParams(idParamsSchema).id, parseQuery(paginationSchema)),
);

export const PATCH = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { id } = parseParams(idParamsSchema);
  app.conversationUpdateService.update(id, await parseBody(changesSchema));
  return app.presenter.getConversation(id);
});

export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.conversationDeletionService.delete(parseParams(idParamsSchema).id),
);
