import { z } from "zod";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { capSchema } from "@/lib/settings/schema";

const changesSchema = z
  .strictObject({ dailyCapUsd: capSchema, holding: z.boolean(), confirmed: z.literal(true) })
  .partial();

export const PATCH = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { id } = parseParams(idParamsSchema);
  const { confirmed, ...settings } = await parseBody(changesSchema);
  app.tokens.update(id, settings);
  if (confirmed) app.tokens.confirm(id);
});

export const DELETE = createAuthenticatedRoute(({ app, parseParams }) => {
  app.tokens.revoke(parseParams(idParamsSchema).id);
  app.inFlightRequests.abortRevokedRequests();
});
