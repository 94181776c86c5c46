import { compareSchema, MAX_SEND_BYTES } from "@/lib/chat/request-schemas";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const POST = createAuthenticatedRoute(async ({ app, parseBody, streamEvents }) =>
  streamEvents(
    app.generationStreams.subscribe(
      ...(await app.comparisonService.compare(await parseBody(compareSchema, MAX_SEND_BYTES))),
    ),
  ),
);
