import { createAuthenticatedRoute } from "@/lib/http/route";
import { createDownloadResponse } from "@/lib/http/download";
import { generateUsageCsv } from "@/lib/usage/csv";
import { usageQuerySchema } from "@/lib/usage/schema";
import { getTimeRange } from "@/lib/usage/aggregation";

export const GET = createAuthenticatedRoute(({ app, parseQuery }) => {
  const { range, tz } = parseQuery(usageQuerySchema);
  return createDownloadResponse(
    `usage-${range}.csv`,
    "text/csv; charset=utf-8",
    generateUsageCsv(app.db, getTimeRange(range, tz)),
  );
});
