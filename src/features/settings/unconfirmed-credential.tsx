import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { showErrorToast } from "@/client/api/error-reporting";

/** Renders a notice for a passkey or agent token that a restore disabled. */
export function UnconfirmedCredential({ name, onConfirm }: { name: string; onConfirm: () => Promise<void> }) {
  return (
    <Alert
      actions={
        <Button aria-label={`Confirm ${name}`} onClick={() => void onConfirm().catch(showErrorToast)}>
          Confirm
        </Button>
      }
    >
      <b>
        <bdi>{name}</bdi> is off since the restore.
      </b>{" "}
      Confirm it only if you have not revoked it since that backup.
    </Alert>
  );
}
