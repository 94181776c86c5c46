import { fetchJson, redirectToSignIn } from "../api/http-client";
import { markSignOutPending } from "../storage/local-storage";

/**
 * Ends the session and clears local data, even if the server is unreachable. The sign-out stays pending until the
 * sign-in page has loaded, and any other page load repeats it.
 */
export async function signOut(): Promise<void> {
  markSignOutPending();
  await fetchJson("/api/session", { method: "DELETE", timeoutMs: 4000 }).catch(() => {});
  redirectToSignIn({ clearsLocalData: true });
}
