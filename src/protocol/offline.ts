/** Response header with the id of the build that rendered the page. */
export const BUILD_HEADER = "x-spchat-build";

/**
 * Returns true for an error page from the tunnel or a proxy. `fetch` resolves with such a page, instead of rejecting,
 * when the app is down.
 */
export const isProxyErrorResponse = ({ headers, status }: Response) =>
  headers.has("ngrok-error-code") || (status >= 502 && !headers.get("content-type")?.includes("json"));

/** Query string that makes the page restore the last saved location. */
export const RESUME_QUERY = "?resume";
