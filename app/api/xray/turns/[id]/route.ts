import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app, parseParams }) =>
  app.recordingQueryService.getTurn(parseParams(idParamsSchema).id),
);

/** Aborts the turn `id` if its request is in flight. */
export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.inFlightRequests.stop(parseParams(idParamsSchema).id),
);
