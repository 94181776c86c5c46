import { createAuthenticatedRoute } from "@/lib/http/route";
import { buildWorkspace } from "@/lib/chat/workspace-presenter";

export const GET = createAuthenticatedRoute(({ app }) => buildWorkspace(app));
