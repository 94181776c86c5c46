import { createAuthenticatedRoute } from "@/lib/http/route";
import { usageQuerySchema } from "@/lib/usage/schema";

export const GET = createAuthenticatedRoute(({ app, parseQuery }) => {
  const { range, tz } = parseQuery(usageQuerySchema);
  return app.usageReportService.buildReport(range, tz);
});
