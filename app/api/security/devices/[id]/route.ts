import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.auth.sessionStore.revoke(parseParams(idParamsSchema).id),
);
