import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { ROUTES } from "@/protocol/routes";
import type { App } from "../app";
import { getSharedApp } from "./shared-app";
import { CookieJar } from "./cookies";

export async function getPageSession(): Promise<{ app: App; isSignedIn: boolean; wasSignedOut: boolean }> {
  const requestHeaders = await headers();
  const app = getSharedApp();
  const token = new CookieJar(app.config, (name) => requestHeaders.get(name)).read("session");
  const isSignedIn = app.auth.sessionStore.find(token) !== undefined;
  return { app, isSignedIn, wasSignedOut: app.auth.sessionStore.wasRevoked(token) };
}

/**
 * Returns the `App` for a page, or redirects to `/login` without a session. Repeats the check in
 * `applySecurityMiddleware` as defense in depth.
 */
export async function getAuthenticatedApp(): Promise<App> {
  const { app, isSignedIn } = await getPageSession();
  if (!isSignedIn) redirect(ROUTES.signIn.build());
  return app;
}
