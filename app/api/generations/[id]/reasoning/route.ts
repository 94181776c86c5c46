import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app, parseParams }) => ({
  reasoning: app.generations.get(parseParams(idParamsSchema).id).reasoning,
}));
