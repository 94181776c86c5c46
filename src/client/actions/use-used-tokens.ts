import { sumContextSizes } from "@/protocol/context";
import { getWindowTokens, type ModelDefinition } from "@/protocol/models";
import { estimateTokens } from "@/protocol/token-estimate";
import { NEW_CONVERSATION_KEY, useDrafts } from "../stores/draft-store";
import { useConversation } from "../stores/conversation-selectors";
import { useContextPreviews } from "../stores/context-preview-store";

/**
 * Returns the number of context window tokens that the next request would use for `model`, which is at `index` in the
 * model bar. Until the server's preview arrives, it is the token count of the branch plus the draft.
 */
export function useUsedTokens(conversationId: string | null, model: ModelDefinition | undefined, index = 0): number {
  const preview = useContextPreviews(conversationId)[index];
  const pathTokens = useConversation(conversationId)?.pathTokens ?? 0;
  const draftTokens = useDrafts((drafts) => estimateTokens(drafts[conversationId ?? NEW_CONVERSATION_KEY]?.text ?? ""));
  // The draft's tokens are estimated locally, so that the count updates on every keystroke.
  if (preview) return draftTokens + sumContextSizes({ ...preview.sizes, prompt: 0 });
  return draftTokens + Math.min(pathTokens, model ? getWindowTokens(model) : 0);
}
