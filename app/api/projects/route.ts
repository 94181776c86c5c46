import { z } from "zod";
import { uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { nameSchema } from "@/lib/settings/schema";

export const POST = createAuthenticatedRoute(async ({ app, parseBody }) => {
  const { id, name } = await parseBody(z.object({ id: uuidSchema, name: nameSchema }));
  app.projects.create(id, name);
  return app.projects.get(id);
});
