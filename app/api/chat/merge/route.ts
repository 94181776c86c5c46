import { mergeSchema } from "@/lib/chat/request-schemas";
import { ownerRoute } from "@/lib/http/route";

export const POST = ownerRoute(async ({ app, body, stream }) =>
  stream(app.followers.follow(await app.reanswers.merge(await body(mergeSchema)))),
);
