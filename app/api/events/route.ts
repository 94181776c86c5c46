import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app, streamEvents }) =>
  streamEvents((signal) => app.changeFeed.subscribe(signal)),
);
