import { parseCookie, stringifySetCookie } from "cookie";
import type { SignInResult } from "../auth/auth-service";
import { SESSION_IDLE_TIMEOUT_MS } from "../auth/session-store";
import type { Config } from "../core/config";

/** Returns the header `name` of a Node.js or Fetch API request. */
type HeaderReader = (name: string) => string | null | undefined;

const DAY_SECONDS = 86_400;
const MAX_AGE_SECONDS = {
  session: SESSION_IDLE_TIMEOUT_MS / 1000,
  // 400 days is the maximum cookie lifetime that browsers allow.
  device: 400 * DAY_SECONDS,
};
type CookieKind = keyof typeof MAX_AGE_SECONDS;

/**
 * Returns the last value of `x-forwarded-<name>`. The tunnel appends that value; earlier values are client-controlled.
 */
export const getLastForwardedValue = (getHeader: HeaderReader, name: "for" | "proto") =>
  getHeader(`x-forwarded-${name}`)?.split(",").at(-1)?.trim();

export class CookieJar {
  /** True only behind HTTPS, because Safari discards `Secure` cookies on http://localhost. */
  readonly isSecure: boolean;

  constructor(
    config: Config,
    private readonly getHeader: HeaderReader,
  ) {
    this.isSecure = config.publicOrigin.startsWith("https:") || getLastForwardedValue(getHeader, "proto") === "https";
  }

  read(kind: CookieKind): string | undefined {
    return parseCookie(this.getHeader("cookie") ?? "")[this.getCookieName(kind)];
  }

  /** Returns a `Set-Cookie` value for `kind`. An empty `token` deletes the cookie. */
  serialize(kind: CookieKind, token = ""): string {
    const maxAge = token ? MAX_AGE_SECONDS[kind] : 0;
    return stringifySetCookie({
      name: this.getCookieName(kind),
      value: token,
      httpOnly: true,
      sameSite: "lax",
      secure: this.isSecure,
      path: "/",
      maxAge,
    });
  }

  createSignInHeaders({ sessionToken, deviceToken }: SignInResult): [string, string][] {
    return [
      ["set-cookie", this.serialize("session", sessionToken)],
      ["set-cookie", this.serialize("device", deviceToken)],
    ];
  }

  private getCookieName(kind: CookieKind): string {
    return `${this.isSecure ? "__Host-" : ""}spchat_${kind}`;
  }
}
