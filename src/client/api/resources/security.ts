import type { PublicKeyCredentialCreationOptionsJSON, RegistrationResponseJSON } from "@simplewebauthn/browser";
import type { SecurityOverview } from "@/protocol/security";
import { fetchJson } from "../http-client";
import { defineJsonQuery, mutateResource } from "../query-client";

const TOTP_PATH = "/api/security/totp";
const PASSKEYS_PATH = "/api/security/passkeys";

export const securityQuery = defineJsonQuery<SecurityOverview>("security", "/api/security");

export const changePassword = (body: { password?: string; newPassword?: string; signOutOthers: boolean }) =>
  mutateResource("security", "/api/security/password", { body });

export const revokeDevice = (id: string) =>
  mutateResource("security", `/api/security/devices/${id}`, { method: "DELETE" });

export const startTotpEnrollment = (body: { password?: string }) =>
  fetchJson<{ secret: string; uri: string }>(TOTP_PATH, { body });

export const confirmTotpEnrollment = (body: { code?: string }) =>
  mutateResource<{ recoveryCodes: string[] }>("security", TOTP_PATH, { method: "PATCH", body });

export const disableTotp = (body: { password?: string }) =>
  mutateResource("security", TOTP_PATH, { method: "DELETE", body });

export const startPasskeyRegistration = (body: { password?: string }) =>
  fetchJson<PublicKeyCredentialCreationOptionsJSON>(PASSKEYS_PATH, { body });

export const finishPasskeyRegistration = (body: { name?: string; response: RegistrationResponseJSON }) =>
  mutateResource("security", PASSKEYS_PATH, { method: "PATCH", body });

export const updatePasskey = (id: string, body: { name?: string; confirmed?: true }) =>
  mutateResource("security", `${PASSKEYS_PATH}/${id}`, { method: "PATCH", body });

export const deletePasskey = (id: string) => mutateResource("security", `${PASSKEYS_PATH}/${id}`, { method: "DELETE" });
