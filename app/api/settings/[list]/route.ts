import { z } from "zod";
import { uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { buildWorkspace } from "@/lib/chat/workspace-presenter";
import { SAVED_LISTS } from "@/protocol/workspace";

const listParamsSchema = z.object({ list: z.enum(SAVED_LISTS) });
const changeSchema = z.object({ id: uuidSchema, item: z.looseObject({}).optional() });

export const PATCH = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { list } = parseParams(listParamsSchema);
  const { id, item } = await parseBody(changeSchema);
  app.settings.updateListItem(list, id, item);
  return buildWorkspace(app);
});
