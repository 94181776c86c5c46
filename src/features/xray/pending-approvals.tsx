import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { showSheet } from "@/ui/sheet-host";
import { useWorkspace } from "@/client/stores/workspace-store";
import { Countdown } from "./countdown";
import ApprovalSheet from "./approval-sheet";
import styles from "./xray.module.css";

export function PendingApprovals() {
  const { holds } = useWorkspace();
  if (holds.length === 0) return null;
  return (
    <div className={`stack scroll-y ${styles.pendingApprovals}`}>
      {holds.map((pendingRequest) => (
        <Alert
          key={pendingRequest.id}
          actions={
            <Button primary onClick={() => showSheet(ApprovalSheet, { pendingRequest })}>
              Review
            </Button>
          }
        >
          <b>{pendingRequest.name}</b> waits with “<bdi>{pendingRequest.excerpt}</bdi>”{" "}
          <Countdown expiresAt={pendingRequest.expiresAt} />
        </Alert>
      ))}
    </div>
  );
}
