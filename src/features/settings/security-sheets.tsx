import { useState } from "react";
import { encode } from "uqr";
import { MAX_NAME_CHARACTERS } from "@/protocol/projects";
import { CopyButton } from "../sharing/copy-button";
import { Button, Toggle } from "@/ui/buttons";
import { NewPasswordField } from "@/ui/new-password-field";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { showToast } from "@/client/core/toast-store";
import { addPasskey } from "@/client/actions/add-passkey";
import {
  changePassword,
  confirmTotpEnrollment,
  disableTotp,
  startTotpEnrollment,
} from "@/client/api/resources/security";
import { useApiMutation } from "@/client/sync/query-hooks";
import { TextField, Form, CopyableSecret, type FormValues } from "./form-controls";
import styles from "./credentials.module.css";

const CURRENT_PASSWORD_FIELD = (
  <TextField label="Current password" name="password" type="password" autoComplete="current-password" />
);

export function PasswordSheet(sheetProps: HostedSheetProps) {
  const [signOutOthers, setSignOutOthers] = useState(true);
  const mutation = useApiMutation(async (values: FormValues) => {
    await changePassword({ ...values, signOutOthers });
    sheetProps.onClose();
    showToast("Password changed.");
  });
  return (
    <Sheet title="Change password" {...sheetProps}>
      <Form submitLabel="Change password" mutation={mutation}>
        {CURRENT_PASSWORD_FIELD}
        <NewPasswordField label="New password" name="newPassword" />
        <Toggle isPressed={signOutOthers} onChange={setSignOutOthers}>
          Sign out other devices
        </Toggle>
        {signOutOthers && <p className="note muted">Passkeys and agent tokens are removed too.</p>}
      </Form>
    </Sheet>
  );
}

function QrCode({ text }: { text: string }) {
  const { size, data } = encode(text, { border: 3 });
  const pathSegments = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg
      role="img"
      aria-label="QR code for an authenticator"
      viewBox={`0 0 ${size} ${size}`}
      shapeRendering="crispEdges"
      className={styles.qrCode}
    >
      <path d={pathSegments.join("")} />
    </svg>
  );
}

export function EnableTotpSheet(sheetProps: HostedSheetProps) {
  const startMutation = useApiMutation(startTotpEnrollment);
  const confirmMutation = useApiMutation(confirmTotpEnrollment);
  const enrollment = startMutation.data;
  const recoveryCodes = confirmMutation.data?.recoveryCodes;
  return (
    <Sheet title="One-time codes" dismissible={!recoveryCodes && !confirmMutation.isPending} {...sheetProps}>
      {recoveryCodes ? (
        <>
          <p className="note">
            One-time codes are on. Keep these recovery codes somewhere safe: each works once, and they are not shown
            again.
          </p>
          <code className={`inset mono small ${styles.codes} ${styles.recoveryCodes}`}>{recoveryCodes.join("\n")}</code>
          <CopyButton showsLabel text={recoveryCodes.join("\n")} label="Copy the recovery codes" />
          <Button primary onClick={sheetProps.onClose}>
            Done
          </Button>
        </>
      ) : enrollment ? (
        <Form key="code" submitLabel="Turn on" mutation={confirmMutation}>
          <p className="note">
            Scan this with an authenticator, or{" "}
            <a href={enrollment.uri} className="accent" style={{ textDecoration: "underline" }}>
              add it on this device
            </a>
            .
          </p>
          <QrCode text={enrollment.uri} />
          <CopyableSecret
            text={enrollment.secret}
            displayText={enrollment.secret.replace(/.{4}(?!$)/g, "$& ")}
            label="Copy the secret"
          />
          <TextField label="Six-digit code" name="code" inputMode="numeric" autoComplete="one-time-code" />
        </Form>
      ) : (
        <Form submitLabel="Continue" mutation={startMutation}>
          {CURRENT_PASSWORD_FIELD}
        </Form>
      )}
    </Sheet>
  );
}

export function DisableTotpSheet(sheetProps: HostedSheetProps) {
  const mutation = useApiMutation((values: FormValues) => disableTotp(values).then(sheetProps.onClose));
  return (
    <Sheet title="Turn off one-time codes" {...sheetProps}>
      <Form submitLabel="Turn off" mutation={mutation}>
        {CURRENT_PASSWORD_FIELD}
      </Form>
    </Sheet>
  );
}

export function PasskeySheet({ deviceName, ...sheetProps }: { deviceName: string } & HostedSheetProps) {
  const mutation = useApiMutation((values: FormValues) => addPasskey(values).then(sheetProps.onClose));
  return (
    <Sheet title="Add a passkey" {...sheetProps}>
      <Form submitLabel="Add passkey" mutation={mutation}>
        <TextField
          label="Name"
          name="name"
          defaultValue={deviceName}
          maxLength={MAX_NAME_CHARACTERS}
          autoComplete="off"
        />
        {CURRENT_PASSWORD_FIELD}
      </Form>
    </Sheet>
  );
}
