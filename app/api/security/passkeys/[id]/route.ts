import { z } from "zod";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { nameSchema } from "@/lib/settings/schema";

const changesSchema = z.object({ name: nameSchema, confirmed: z.literal(true) }).partial();

export const PATCH = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { id } = parseParams(idParamsSchema);
  const { name, confirmed } = await parseBody(changesSchema);
  if (name) app.auth.passkeyService.rename(id, name);
  if (confirmed) app.auth.passkeyService.confirm(id);
});

export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.auth.passkeyService.remove(parseParams(idParamsSchema).id),
);
