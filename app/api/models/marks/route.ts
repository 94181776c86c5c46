import { z } from "zod";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { modelIdSchema } from "@/lib/settings/schema";
import { buildWorkspace } from "@/lib/chat/workspace-presenter";

const flagSchema = z.boolean().optional();
const bodySchema = z.strictObject({
  modelId: modelIdSchema,
  favorite: flagSchema,
  pinned: flagSchema,
  allowDataCollection: flagSchema,
});

export const PATCH = createAuthenticatedRoute(async ({ app, parseBody }) => {
  const { modelId, ...changes } = await parseBody(bodySchema);
  app.modelPreferences.set(modelId, changes);
  return buildWorkspace(app);
});
