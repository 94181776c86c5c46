import { SessionStore } from "@/lib/auth/session-store";
import type { Config } from "@/lib/core/config";
import { openDatabase } from "@/lib/db/database";
import { CookieJar } from "@/lib/http/cookies";

export type AuthenticatedFetch = (url: string) => Promise<Response>;

const REQUEST_TIMEOUT_MS = 20_000;
// ngrok shows its warning page only to clients that identify as browsers.
const BROWSER_USER_AGENT = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Safari/604.1";

/**
 * Runs `callback` with a fetch function authenticated as the owner. Deletes the temporary session when `callback`
 * settles.
 */
export async function withOwnerSession<Result>(
  config: Config,
  callback: (fetchAsOwner: AuthenticatedFetch) => Promise<Result>,
): Promise<Result> {
  const db = openDatabase(config.dataDir);
  const sessionStore = new SessionStore(db);
  const token = sessionStore.create("spchat");
  const [cookie = ""] = new CookieJar(config, () => undefined).serialize("session", token).split(";");
  try {
    return await callback((url) =>
      fetch(url, {
        headers: { cookie, "user-agent": BROWSER_USER_AGENT },
        redirect: "manual",
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      }),
    );
  } finally {
    sessionStore.deleteByToken(token);
    db.$client.close();
  }
}
