import { createAuthenticatedRoute } from "@/lib/http/route";
import { computeUsageActivity } from "@/lib/usage/activity";
import { usageQuerySchema } from "@/lib/usage/schema";

export const GET = createAuthenticatedRoute(({ app, parseQuery }) => {
  const { range, tz } = parseQuery(usageQuerySchema);
  return computeUsageActivity(app, range, tz);
});
