import { idParams } from "@/lib/http/input";
import { ownerRoute } from "@/lib/http/route";

export const POST = ownerRoute(({ app, params }) => {
  const { id } = params(idParams);
  app.edits.restore(id);
  return app.views.one(id);
});
