import { AppError } from "../core/errors";

const LOOPBACK_ORIGIN_PATTERN = /^http:\/\/(localhost|127\.0\.0\.1)(?=:|$)/;

/**
 * Throws FORBIDDEN if a mutating `request` does not come from `publicOrigin`. Browsers send SameSite cookies from
 * sibling subdomains too.
 */
export function assertSameOrigin(request: Request, publicOrigin: string): void {
  if (request.method === "GET" || request.method === "HEAD") return;
  const fetchSite = request.headers.get("sec-fetch-site");
  const origin = request.headers.get("origin");
  const normalizeOrigin = (url: string) => url.replace(LOOPBACK_ORIGIN_PATTERN, "http://localhost");
  const isSameOrigin = fetchSite
    ? fetchSite === "same-origin"
    : origin !== null && normalizeOrigin(origin) === normalizeOrigin(publicOrigin);
  if (!isSameOrigin) {
    throw new AppError(
      "FORBIDDEN",
      `This request did not come from the app. A script must send "Origin: ${publicOrigin}".`,
    );
  }
}
