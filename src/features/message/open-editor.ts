import type { Message } from "@/protocol/conversation";
import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";
import { findLoadedConversation } from "@/client/stores/conversation-store";

const EditSheet = createLazyComponent(() => import("./edit-sheet"));

export const editPrompt = (conversationId: string, prompt: Message) => showSheet(EditSheet, { conversationId, prompt });

export function editLastPrompt(conversationId: string): void {
  const prompt = findLoadedConversation(conversationId)?.path.findLast((message) => message?.role === "user");
  if (prompt) editPrompt(conversationId, prompt);
}
