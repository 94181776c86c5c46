import { createOutline } from "@/lib/chat/active-path";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(async ({ app, parseParams }) => ({
  prompts: await createOutline(app, parseParams(idParamsSchema).id),
}));
