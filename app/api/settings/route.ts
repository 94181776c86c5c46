import { createAuthenticatedRoute } from "@/lib/http/route";
import { settingsSchema } from "@/lib/settings/schema";
import { buildWorkspace } from "@/lib/chat/workspace-presenter";

const changesSchema = settingsSchema.partial();

export const PATCH = createAuthenticatedRoute(async ({ app, parseBody }) => {
  app.settings.update(await parseBody(changesSchema));
  return buildWorkspace(app);
});
