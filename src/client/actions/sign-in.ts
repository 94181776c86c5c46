import { startAuthentication, type PublicKeyCredentialRequestOptionsJSON } from "@simplewebauthn/browser";
import { ROUTES } from "@/protocol/routes";
import { fetchJson } from "../api/http-client";
import { throwPasskeyError } from "./passkey-error";

export const setInitialPassword = (body: { token: string; password: unknown }) => fetchJson("/login/setup", { body });

export const signInWithPassword = (body: { password: unknown; code: unknown; device?: string }) =>
  fetchJson("/login/password", { body });

export async function signInWithPasskey(): Promise<void> {
  const optionsJSON = await fetchJson<PublicKeyCredentialRequestOptionsJSON>("/login/passkey");
  await fetchJson("/login/passkey", { body: await startAuthentication({ optionsJSON }).catch(throwPasskeyError) });
}

/**
 * Returns the `next` query parameter if it is a path of this app, and the home path otherwise. This prevents an open
 * redirect after sign-in.
 */
export function getReturnPath(): string {
  const nextPath = new URLSearchParams(location.search).get("next") ?? "";
  return /^(\/[\w-]+)+$/.test(nextPath) ? nextPath : ROUTES.home.build();
}
