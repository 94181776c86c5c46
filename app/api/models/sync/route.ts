import { createAuthenticatedRoute } from "@/lib/http/route";
import { buildWorkspace } from "@/lib/chat/workspace-presenter";

export const POST = createAuthenticatedRoute(async ({ app }) => {
  await app.catalog.sync();
  return buildWorkspace(app);
});
