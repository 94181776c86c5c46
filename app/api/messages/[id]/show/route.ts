import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const POST = createAuthenticatedRoute(({ app, parseParams }) =>
  app.branchService.activateBranch(parseParams(idParamsSchema).id),
);
