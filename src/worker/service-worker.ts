// Caches the app shell, its scripts, the fonts and the model catalog. The page caches conversations in
// `src/client/sync/offline-cache.ts`.
import { CacheFirst, NetworkFirst, Serwist, type SerwistPlugin } from "serwist";
import { isProxyErrorResponse } from "@/protocol/offline";
import { handleNotificationClick, handlePush } from "./notifications";
import { cacheAppShell, handleNavigationRequest } from "./app-shell";

declare const self: ServiceWorkerGlobalScope;
// `BUILD_ID` and `PRECACHED_URLS` are substituted by the build script.
declare const BUILD_ID: string;
declare const PRECACHED_URLS: string[];

const CATALOG_TIMEOUT_SECONDS = 2;
const SHELL_CACHE = `build-${BUILD_ID}-shell`;

const rejectTunnelPagePlugin: SerwistPlugin = {
  async fetchDidSucceed({ response }) {
    if (isProxyErrorResponse(response)) throw new Error("Received a tunnel error page instead of an app response.");
    return response;
  },
};

// A Web Worker reads its settings from its URL fragment. The response is copied, since the URL of a cached response
// would replace the worker's URL.
const preserveWorkerUrlPlugin: SerwistPlugin = {
  handlerWillRespond: async ({ request, response }) =>
    request.destination === "worker" ? new Response(response.body, response) : response,
};

const plugins = [rejectTunnelPagePlugin, preserveWorkerUrlPlugin];
const catalogStrategy = new NetworkFirst({
  cacheName: "catalog",
  networkTimeoutSeconds: CATALOG_TIMEOUT_SECONDS,
  plugins,
});

const serwist = new Serwist({
  // These URLs contain content hashes, so they need no revision.
  precacheEntries: [
    ...PRECACHED_URLS.map((url) => ({ url, revision: null })),
    { url: "/icons/icon.svg", revision: BUILD_ID },
  ],
  precacheOptions: { plugins, concurrency: 3 },
  skipWaiting: true,
  clientsClaim: true,
  runtimeCaching: [
    {
      matcher: ({ url }) => /^\/(_next\/static|icons)\//.test(url.pathname),
      handler: new CacheFirst({ cacheName: `build-${BUILD_ID}-on-use`, plugins }),
    },
    { matcher: ({ url }) => url.pathname === "/api/models", handler: catalogStrategy },
    {
      matcher: ({ request, url }) => request.mode === "navigate" && !/^\/(api|login)(\/|$)|\./.test(url.pathname),
      handler: ({ request, event }) => handleNavigationRequest(request, event, SHELL_CACHE, BUILD_ID),
    },
  ],
});

self.addEventListener("install", (event) => {
  // If caching the app shell fails, the installation fails and the previous service worker stays active.
  const shellCachePromise = cacheAppShell(SHELL_CACHE, BUILD_ID);
  event.waitUntil(Promise.all([shellCachePromise, ...catalogStrategy.handleAll({ event, request: "/api/models" })]));
});

self.addEventListener("activate", (event) => {
  const isOutdated = (cacheName: string) =>
    cacheName.startsWith("build-") && !cacheName.startsWith(`build-${BUILD_ID}-`);
  event.waitUntil(
    caches
      .keys()
      .then((cacheNames) => Promise.all(cacheNames.filter(isOutdated).map((cacheName) => caches.delete(cacheName)))),
  );
});

self.addEventListener("push", handlePush);
self.addEventListener("notificationclick", handleNotificationClick);
serwist.addEventListeners();
