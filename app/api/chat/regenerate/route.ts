import { regenerateSchema } from "@/lib/chat/request-schemas";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const POST = createAuthenticatedRoute(async ({ app, parseBody, streamEvents }) =>
  streamEvents(
    app.generationStreams.subscribe(await app.regenerationService.regenerate(await parseBody(regenerateSchema))),
  ),
);
