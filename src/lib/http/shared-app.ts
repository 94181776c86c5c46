import type { App } from "../app";

declare global {
  // Next.js gives pages and route handlers their own copies of every module; only globals are shared with the server.
  var spchatApp: App | undefined;
}

export function setSharedApp(app: App): void {
  globalThis.spchatApp = app;
}

export function getSharedApp(): App {
  if (!globalThis.spchatApp)
    throw new Error('Start the app with "npm start" or "spchat serve", not with "next start".');
  return globalThis.spchatApp;
}
