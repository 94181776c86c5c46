import { z } from "zod";
import { MAX_PASSWORD_CHARACTERS } from "@/protocol/password-rules";
import type { SignInResult } from "../auth/auth-service";
import { getLastForwardedValue } from "./cookies";
import type { PublicRouteContext } from "./route";

// The limit is twice `MAX_PASSWORD_CHARACTERS`, because `max` counts UTF-16 code units instead of characters.
export const passwordSchema = z.string().max(2 * MAX_PASSWORD_CHARACTERS);
export const codeSchema = z.string().max(100);
export const linkTokenSchema = z.string().max(100);
export const MAX_SIGN_IN_BYTES = 16_000;

/**
 * Returns the client's IP address, device token and user agent. The server listens only on loopback, so the last
 * `x-forwarded-for` value comes from the tunnel or Next.js.
 */
export function getClientInfo({ request, cookies }: PublicRouteContext, linkedDeviceToken?: string) {
  return {
    ipAddress: getLastForwardedValue((name) => request.headers.get(name), "for") ?? "",
    deviceToken: linkedDeviceToken ?? cookies.read("device"),
    userAgent: request.headers.get("user-agent")?.slice(0, 300) ?? "",
  };
}

export function createSignInResponse({ cookies }: PublicRouteContext, signInResult: SignInResult): Response {
  return Response.json({ signedIn: true }, { headers: cookies.createSignInHeaders(signInResult) });
}

/** Reads `password` from the request body, and throws unless it matches the stored password. */
export async function verifyOwnerPassword(context: PublicRouteContext): Promise<void> {
  const { password } = await context.parseBody(z.object({ password: passwordSchema }));
  await context.app.auth.reauthenticateOwner(password, getClientInfo(context));
}

/** Returns a schema for a WebAuthn response that checks only `id`. SimpleWebAuthn validates the other fields. */
export const createCredentialSchema = <Response>() =>
  z.custom<Response>((value) => z.object({ id: z.string() }).safeParse(value).success, "must be a passkey's answer");
