import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const POST = createAuthenticatedRoute(({ app, parseParams }) => {
  const { id } = parseParams(idParamsSchema);
  app.branchService.selectComparedAnswer(id);
  return app.presenter.getPageAround(id);
});
