import { BUILD_HEADER, isProxyErrorResponse } from "@/protocol/offline";
import { ROUTES } from "@/protocol/routes";

// Only "/" is cached, since that page can render every route.
const SHELL_PATH = ROUTES.home.build();
const PAGE_TIMEOUT_MS = 2500;

/**
 * Caches the app shell in `cacheName`. Rejects unless the response is the authenticated page of `build`, for example
 * for the sign-in page, a tunnel error page or a newer release.
 */
export async function cacheAppShell(cacheName: string, buildId: string): Promise<void> {
  const response = await fetch(SHELL_PATH, { redirect: "manual" });
  if (!response.ok || response.headers.get(BUILD_HEADER) !== buildId)
    throw new Error("The app shell response has an error status or a different build id.");
  await (await caches.open(cacheName)).put(SHELL_PATH, response);
}

/**
 * Fetches `request` and resolves after the entire body has been received, since a connection can stall after the
 * headers.
 */
async function fetchCompleteResponse(request: Request): Promise<Response> {
  const response = await fetch(request);
  if (isProxyErrorResponse(response)) throw new Error("Received a tunnel error page instead of an app response.");
  await response.clone().arrayBuffer();
  return response;
}

/**
 * Serves `SHELL_PATH` from the cache. Other pages embed their data, so they use the network first and fall back to the
 * cached shell after an error or `PAGE_TIMEOUT_MS`.
 */
export async function handleNavigationRequest(
  request: Request,
  event: ExtendableEvent,
  cacheName: string,
  build: string,
): Promise<Response> {
  const cachedShell = await caches.match(SHELL_PATH, { cacheName, ignoreVary: true });
  if (!cachedShell) return fetch(request);
  if (new URL(request.url).pathname === SHELL_PATH) {
    event.waitUntil(cacheAppShell(cacheName, build).catch(() => {}));
    return cachedShell;
  }
  const timeoutFallback = new Promise<Response>((resolve) => setTimeout(resolve, PAGE_TIMEOUT_MS, cachedShell));
  return Promise.race([fetchCompleteResponse(request).catch(() => cachedShell), timeoutFallback]);
}
