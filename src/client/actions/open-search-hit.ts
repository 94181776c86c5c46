import type { SearchHit } from "@/protocol/search";
import { ROUTES } from "@/protocol/routes";
import { navigate } from "../routing/navigation";
import { jumpToMessage } from "../stores/jump-store";
import { activateBranch } from "./branch-actions";

/** Opens the conversation of a search hit, on the branch and at the message that matched. */
export async function openSearchHit({ conversationId, messageId, source, snippet }: SearchHit): Promise<void> {
  if (source !== "title") {
    const depth = (await activateBranch(messageId))?.messages.find(({ id }) => id === messageId)?.depth;
    if (depth === undefined) return;
    const matchedTerms = snippet.flatMap(({ text, match, formula }) => (match && !formula ? text : []));
    jumpToMessage({ conversationId, depth }, { texts: [...new Set(matchedTerms)], matchesWholeWords: true });
  }
  navigate(ROUTES.conversation.build(conversationId));
}
