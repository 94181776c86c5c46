import { MAX_SEND_BYTES, previewSchema } from "@/lib/chat/request-schemas";
import { createAuthenticatedRoute } from "@/lib/http/route";

/** Returns a preview of the context that the next prompt would be sent with. Makes no billed request. */
export const POST = createAuthenticatedRoute(async ({ app, parseBody }) =>
  app.promptService.preview(await parseBody(previewSchema, MAX_SEND_BYTES)),
);
