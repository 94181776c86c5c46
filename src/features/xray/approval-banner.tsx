import { showSheet } from "@/ui/sheet-host";
import { useWorkspace } from "@/client/stores/workspace-store";
import { Countdown } from "./countdown";
import ApprovalSheet from "./approval-sheet";
import styles from "./xray.module.css";

/** Renders a banner while any request awaits approval. */
export default function ApprovalBanner() {
  const [firstRequest, ...remainingRequests] = useWorkspace().holds;
  if (!firstRequest) return null;
  return (
    <button
      type="button"
      className={`row ${styles.approvalBanner}`}
      onClick={() => showSheet(ApprovalSheet, { pendingRequest: firstRequest })}
    >
      <span className="indicator active" />
      <span className="grow truncate">
        {remainingRequests.length > 0
          ? `${remainingRequests.length + 1} requests are waiting`
          : `${firstRequest.name} is waiting`}
      </span>
      <span aria-hidden>
        <Countdown expiresAt={firstRequest.expiresAt} />
      </span>
      <span className="accent">Review</span>
    </button>
  );
}
