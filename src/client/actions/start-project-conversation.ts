import { ROUTES } from "@/protocol/routes";
import { navigate, useLocation } from "../routing/navigation";
import { getDraft, NEW_CONVERSATION_KEY, updateDraft } from "../stores/draft-store";

/** Opens the composer for a new conversation in the project `projectId`. */
export function startProjectConversation(projectId: string): void {
  updateDraft(NEW_CONVERSATION_KEY, { projectId, modelId: undefined });
  navigate(ROUTES.home.build());
  // If the user navigates away from an empty draft, clear its `projectId`, so that it does not apply to a later,
  // unrelated prompt.
  const unsubscribe = useLocation.subscribe(({ path }) => {
    if (path === ROUTES.home.build()) return;
    unsubscribe();
    if (!getDraft(NEW_CONVERSATION_KEY).text) updateDraft(NEW_CONVERSATION_KEY, { projectId: undefined });
  });
}
