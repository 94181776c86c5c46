import { z } from "zod";
import { idParamsSchema } from "@/lib/http/input";
import { uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";

const bodySchema = z.object({ conversationId: uuidSchema });

export const POST = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { conversationId } = await parseBody(bodySchema);
  await app.forkService.fork(parseParams(idParamsSchema).id, conversationId);
  return app.presenter.getPage(conversationId);
});
