import { Fragment } from "react";
import type { Passkey } from "@/protocol/security";
import { ConfirmSheet, NameSheet, NAME_SHEET_DEFAULTS } from "@/ui/lazy-sheets";
import { IconButton, Button } from "@/ui/buttons";
import { showSheet } from "@/ui/sheet-host";
import { formatDate, formatCompactTimestamp } from "@/ui/date-format";
import { Loading } from "../layout/loading";
import { showErrorToast } from "@/client/api/error-reporting";
import { Section, ListItem } from "@/ui/section";
import { deletePasskey, updatePasskey } from "@/client/api/resources/security";
import { PasskeySheet } from "./security-sheets";
import { UnconfirmedCredential } from "./unconfirmed-credential";

export function PasskeySection({
  passkeys,
  errorMessage,
  deviceName,
}: {
  /** Undefined until the passkeys have loaded. */
  passkeys: Passkey[] | undefined;
  errorMessage: string | undefined;
  deviceName: string;
}) {
  const openRenameSheet = ({ id, name }: Passkey) =>
    showSheet(NameSheet, {
      ...NAME_SHEET_DEFAULTS,
      title: "Rename passkey",
      name,
      onSave: (newName) => void updatePasskey(id, { name: newName }).catch(showErrorToast),
    });
  const confirmRemovePasskey = ({ id, name }: Passkey) =>
    showSheet(ConfirmSheet, {
      title: `Remove “${name}”?`,
      consequence: "It no longer signs in. Devices that are signed in stay so until they are revoked.",
      action: "Remove passkey",
      onConfirm: () => void deletePasskey(id).catch(showErrorToast),
    });
  return (
    <Section title="Passkeys" note="Sign in with Face ID or a fingerprint. The password keeps working.">
      {!passkeys && <Loading error={errorMessage} />}
      {passkeys?.map((passkey) => (
        <Fragment key={passkey.id}>
          <ListItem>
            <div className="grow">
              <div className="truncate">{passkey.name}</div>
              <div className="mono small muted truncate">
                {passkey.lastUsedAt
                  ? `used ${formatCompactTimestamp(passkey.lastUsedAt)}`
                  : `added ${formatDate(passkey.createdAt)}`}
              </div>
            </div>
            <IconButton icon="edit" label={`Rename ${passkey.name}`} onClick={() => openRenameSheet(passkey)} />
            <IconButton icon="trash" label={`Remove ${passkey.name}`} onClick={() => confirmRemovePasskey(passkey)} />
          </ListItem>
          {!passkey.confirmed && (
            <UnconfirmedCredential
              name={passkey.name}
              onConfirm={() => updatePasskey(passkey.id, { confirmed: true })}
            />
          )}
        </Fragment>
      ))}
      <Button onClick={() => showSheet(PasskeySheet, { deviceName })}>Add a passkey</Button>
    </Section>
  );
}
