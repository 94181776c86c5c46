import { deleteTemporaryConversation, hasUnsentContent } from "@/client/actions/temporary-conversation";
import { navigate } from "@/client/routing/navigation";
import { ConfirmSheet } from "@/ui/lazy-sheets";
import { showSheet } from "@/ui/sheet-host";

/** Asks for confirmation, then deletes the temporary conversation `id` and navigates to `nextPath`. */
export function confirmTemporaryDeletion(id: string, nextPath: string): void {
  showSheet(ConfirmSheet, {
    title: "Erase this conversation?",
    consequence: `It is temporary, so leaving erases it${hasUnsentContent(id) ? ", with what you have not sent" : ""}. It cannot be brought back. Only its cost is kept.`,
    action: "Erase for good",
    onConfirm() {
      deleteTemporaryConversation(id);
      navigate(nextPath, { replace: true });
    },
  });
}
