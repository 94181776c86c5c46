import type { ServerResponse } from "node:http";

// The frame has an opaque origin, no cookies and no network access. It contains no data, so it requires no session.
const SANDBOX_POLICY =
  "sandbox allow-scripts allow-forms; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; media-src data: blob:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'";

// Browsers do not apply `SANDBOX_POLICY` to WebRTC, so this script deletes the RTC globals before it writes the posted
// HTML.
const BOOTSTRAP_SCRIPT = `addEventListener("message", ({ source, data }) => {
  if (source !== parent || parent === window) return;
  for (const name of Object.getOwnPropertyNames(window)) if (/RTC/.test(name)) delete window[name];
  document.open();
  document.write(data);
  document.close();
}, { once: true });`;

/**
 * Sends the sandboxed document that runs model-generated HTML. A `srcdoc` frame would inherit the app's Content
 * Security Policy.
 */
export function sendPreviewFrame(response: ServerResponse): void {
  response.writeHead(200, {
    "content-type": "text/html; charset=utf-8",
    "cache-control": "no-cache",
    "x-frame-options": "SAMEORIGIN",
    "content-security-policy": SANDBOX_POLICY,
    "connection-allowlist": "()",
    "x-dns-prefetch-control": "off",
  });
  response.end(`<!doctype html><meta charset="utf-8"><script>${BOOTSTRAP_SCRIPT}</script>`);
}
