import { z } from "zod";
import { idParamsSchema } from "@/lib/http/input";
import { uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { modelIdSchema } from "@/lib/settings/schema";

export const POST = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { id, model } = await parseBody(z.object({ id: uuidSchema, model: modelIdSchema }));
  await app.replayService.start(parseParams(idParamsSchema).id, id, model);
});
