import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(async ({ app: { catalog } }) => {
  if (catalog.lastSync.syncedAt === null) await catalog.waitForSync();
  return { models: catalog.list(), syncedAt: catalog.lastSync.syncedAt };
});
