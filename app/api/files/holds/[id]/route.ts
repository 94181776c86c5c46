import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";

/**
 * Releases the lease `id` on an upload that was removed from a draft. The next cleanup purges the file unless it has
 * another reference or lease.
 */
export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.files.leaseStore.releaseById(parseParams(idParamsSchema).id),
);
