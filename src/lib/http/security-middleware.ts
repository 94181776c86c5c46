import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { PREVIEW_FRAME_PATH } from "@/protocol/frames";
import { BUILD_HEADER } from "@/protocol/offline";
import { buildSignInUrl, ROUTES } from "@/protocol/routes";
import type { App } from "../app";
import { AppError } from "../core/errors";
import { CookieJar } from "./cookies";
import { sendPreviewFrame } from "./preview-frame";
import { createUnauthenticatedError } from "./route";

/** The paths that do not require a session. */
const PUBLIC_PATHS = [
  /^\/login(\/[a-z/]+)?$/,
  /^\/_next\/static\//,
  /^\/icons\/[\w.-]+$/,
  /^\/(favicon\.ico|robots\.txt|sw\.js|manifest\.webmanifest)$/,
];

const isPublicPath = (path: string) => PUBLIC_PATHS.some((pattern) => pattern.test(path));

function buildContentSecurityPolicy(nonce: string): string {
  const isDevelopment = process.env.NODE_ENV === "development";
  return [
    "default-src 'none'",
    `script-src 'self' 'nonce-${nonce}'${isDevelopment ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${isDevelopment ? "'unsafe-inline'" : `'nonce-${nonce}'`}`,
    // KaTeX and the meter components position elements with `style` attributes.
    "style-src-attr 'unsafe-inline'",
    "img-src 'self' blob: data:",
    "font-src 'self'",
    "connect-src 'self'",
    "worker-src 'self'",
    // `frame-src` also prevents an HTML preview frame from navigating to an external URL.
    "frame-src 'self'",
    "manifest-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

const SECURITY_HEADERS = new Map([
  ["x-content-type-options", "nosniff"],
  ["x-frame-options", "DENY"],
  ["referrer-policy", "same-origin"],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
  ["permissions-policy", "geolocation=(), microphone=(), payment=(), usb=()"],
  ["x-robots-tag", "noindex, nofollow"],
]);

function rejectRequest(response: ServerResponse, { status, details }: AppError): false {
  response.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
  response.end(JSON.stringify({ error: details }));
  return false;
}

/**
 * Sets security headers and rejects unauthenticated requests (307 for pages, 401 otherwise) before Next.js runs.
 * Returns false if it has ended `response`.
 */
export function applySecurityMiddleware(
  { config, auth, build }: App,
  request: IncomingMessage,
  response: ServerResponse,
): boolean {
  const cookies = new CookieJar(config, (name) => request.headers[name]?.toString());
  const nonce = randomBytes(16).toString("base64");
  const policy = buildContentSecurityPolicy(nonce);
  response.setHeaders(SECURITY_HEADERS).setHeader("content-security-policy", policy);
  if (cookies.isSecure) response.setHeader("strict-transport-security", "max-age=31536000");
  // Next.js reads the nonce from the request's `content-security-policy` header.
  Object.assign(request.headers, { "content-security-policy": policy, "x-nonce": nonce });

  // Normalizes the URL as Next.js does, so that "/login/../api" is checked as "/api".
  const url = request.url?.startsWith("/") ? URL.parse(`http://app${request.url}`) : null;
  if (!url) return rejectRequest(response, new AppError("INVALID_REQUEST", "That is not a path."));
  const isReadMethod = request.method === "GET" || request.method === "HEAD";
  const isApiPath = /^\/api(\/|$)/.test(url.pathname);

  // No `/api` response, including an uploaded file, may execute as a document.
  if (isApiPath)
    response.setHeader(
      "content-security-policy",
      "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads",
    );

  if (isReadMethod && url.pathname === PREVIEW_FRAME_PATH) {
    sendPreviewFrame(response);
    return false;
  }

  // The service worker caches a page only if `BUILD_HEADER` matches its own build, whose scripts it has cached.
  if (ROUTES.home.match(url.pathname)) response.setHeader(BUILD_HEADER, build);
  // Sends `Clear-Site-Data` after a session is revoked, because scripts cannot delete images from the HTTP cache.
  if (ROUTES.signIn.match(url.pathname) && auth.sessionStore.wasRevoked(cookies.read("session")))
    response.setHeader("clear-site-data", '"cache"');

  if (!isPublicPath(url.pathname)) {
    const session = auth.sessionStore.find(cookies.read("session"));
    if (session?.wasRenewed) response.setHeader("set-cookie", cookies.serialize("session", session.token));
    if (!session && (isApiPath || !isReadMethod))
      return rejectRequest(response, createUnauthenticatedError(auth, cookies));
    if (!session) {
      response.writeHead(307, { location: buildSignInUrl(url.pathname), "cache-control": "no-store" }).end();
      return false;
    }
  }
  // The app has no Server Actions, so no request may reach the Next.js code that decodes them.
  if (!isReadMethod && !isApiPath && (!url.pathname.startsWith("/login/") || "next-action" in request.headers)) {
    return rejectRequest(response, new AppError("NOT_FOUND", "Nothing is here."));
  }
  return true;
}
