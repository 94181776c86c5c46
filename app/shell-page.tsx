import { Shell } from "@/features/shell/shell";
import { getAuthenticatedApp } from "@/lib/http/page-session";
import { buildWorkspace } from "@/lib/chat/workspace-presenter";

/** Renders the app shell for `path`. All authenticated pages share this shell, which then navigates on the client. */
export async function ShellPage({ path, conversationId }: { path: string; conversationId?: string }) {
  const app = await getAuthenticatedApp();
  const conversationExists = conversationId !== undefined && app.conversations.find(conversationId)?.deletedAt === null;
  return (
    <Shell
      initialData={{
        path,
        workspace: buildWorkspace(app),
        page: conversationExists ? app.presenter.getPage(conversationId) : null,
      }}
    />
  );
}
