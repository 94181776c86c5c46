import { formatCount } from "@/protocol/format";
import { ConfirmSheet } from "@/ui/lazy-sheets";
import { Button } from "@/ui/buttons";
import { showSheet } from "@/ui/sheet-host";
import { formatDate, formatCompactTimestamp } from "@/ui/date-format";
import { Loading } from "../layout/loading";
import { hasPendingMutations } from "@/client/api/mutation-queue";
import { showErrorToast } from "@/client/api/error-reporting";
import { signOut } from "@/client/actions/sign-out";
import { useImportStore } from "@/client/stores/import-store";
import { PasskeySection } from "./passkey-section";
import { Section, ListItem } from "@/ui/section";
import { revokeDevice, securityQuery } from "@/client/api/resources/security";
import { useApiQuery } from "@/client/sync/query-hooks";
import { PasswordSheet, DisableTotpSheet, EnableTotpSheet } from "./security-sheets";

// User agent substrings in matching order. The order matters, because most user agents contain several of them.
const OPERATING_SYSTEM_NAMES = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  Macintosh: "Mac",
  Windows: "Windows",
  Linux: "Linux",
};
const BROWSER_NAMES = {
  Edg: "Edge",
  Firefox: "Firefox",
  FxiOS: "Firefox",
  CriOS: "Chrome",
  Chrome: "Chrome",
  Safari: "Safari",
};

function getDeviceName(userAgent: string): string {
  const names = [BROWSER_NAMES, OPERATING_SYSTEM_NAMES].flatMap(
    (namesBySubstring) =>
      Object.entries(namesBySubstring).find(([substring]) => userAgent.includes(substring))?.[1] ?? [],
  );
  return names.join(" on ") || userAgent || "A script";
}

function confirmSignOut(): void {
  const hasUnsentChanges = hasPendingMutations() || useImportStore.getState().uploadProgress !== undefined;
  if (!hasUnsentChanges) return void signOut();
  showSheet(ConfirmSheet, {
    title: "Sign out now?",
    consequence:
      "Some messages, files or changes on this device have not reached the server. Signing out discards them.",
    action: "Sign out",
    onConfirm: () => void signOut(),
  });
}

export function SecuritySections() {
  const { data: securityState, errorMessage } = useApiQuery(securityQuery);
  return (
    <>
      <Section
        title="Signing in"
        note={
          securityState?.totp
            ? `One-time codes are on, with ${formatCount(securityState.recoveryCodesLeft, "recovery code")} left.`
            : undefined
        }
      >
        <Button onClick={() => showSheet(PasswordSheet, {})}>Change password</Button>
        {securityState && (
          <Button
            onClick={() => showSheet(securityState.totp ? DisableTotpSheet : EnableTotpSheet, {})}
          >{`Turn ${securityState.totp ? "off" : "on"} one-time codes`}</Button>
        )}
      </Section>
      <PasskeySection
        passkeys={securityState?.passkeys}
        errorMessage={errorMessage}
        deviceName={getDeviceName(navigator.userAgent)}
      />
      <Section title="Signed-in devices">
        {!securityState && <Loading error={errorMessage} />}
        {securityState?.devices.map(({ id, userAgent, createdAt, lastUsedAt, current }) => (
          <ListItem key={id}>
            <span className={`indicator ${current ? "active" : ""}`} />
            <div className="grow">
              <div className="truncate">{getDeviceName(userAgent)}</div>
              <div className="mono small muted truncate">{`${current ? "this device" : `used ${formatCompactTimestamp(lastUsedAt)}`} · since ${formatDate(createdAt)}`}</div>
            </div>
            {!current && <Button onClick={() => void revokeDevice(id).catch(showErrorToast)}>Revoke</Button>}
          </ListItem>
        ))}
        <Button onClick={confirmSignOut}>Sign out</Button>
      </Section>
    </>
  );
}
