import type { XrayThread } from "@/protocol/xray";
import { ConfirmSheet } from "@/ui/lazy-sheets";
import { useIsWide } from "@/ui/device";
import { Toggle } from "@/ui/buttons";
import { showSheet } from "@/ui/sheet-host";
import { showErrorToast } from "@/client/api/error-reporting";
import { updateThread } from "@/client/api/resources/recordings";
import { updateToken } from "@/client/api/resources/tokens";

export function ApprovalToggle({ thread: { id, holding, holdingToken } }: { thread: XrayThread }) {
  const isWide = useIsWide();
  const setApprovalRequired = (isRequired: boolean) => {
    if (!holdingToken) return void updateThread(id, { holding: isRequired }).catch(showErrorToast);
    showSheet(ConfirmSheet, {
      title: "Stop holding for the whole token?",
      consequence: `The token “${holdingToken.name}” holds every request. Its other threads will go without approval too.`,
      action: "Stop holding",
      onConfirm: () =>
        void updateToken(holdingToken.id, { holding: false })
          .then(() => updateThread(id, { holding: false }))
          .catch(showErrorToast),
    });
  };
  return (
    <Toggle aria-label="Hold requests" isPressed={holding} onChange={setApprovalRequired}>
      {isWide ? "Hold requests" : "Hold"}
    </Toggle>
  );
}
