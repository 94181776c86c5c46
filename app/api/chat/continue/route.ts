import { z } from "zod";
import { uuid } from "@/lib/http/input";
import { ownerRoute } from "@/lib/http/route";
import { requestedModelSchema } from "@/lib/settings/schema";

const input = z.object({ messageId: uuid, answerId: uuid, model: requestedModelSchema });

export const POST = ownerRoute(async ({ app, body, stream }) =>
  stream(app.followers.follow(await app.chat.continue(await body(input)))),
);
