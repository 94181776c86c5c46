import { z } from "zod";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

/** Acknowledges that a visible page received the answer. If `read` is true, also marks the conversation as read. */
export const POST = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { id } = parseParams(idParamsSchema);
  const { read } = await parseBody(z.object({ read: z.boolean() }));
  app.notifier.acknowledge(id);
  if (read) app.conversations.markRead(id);
});
