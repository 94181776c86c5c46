import { isInstalled } from "../core/device";
import { navigate } from "../routing/navigation";
import { startNotificationSync } from "./notification-sync";
import { startOfflineCache } from "./offline-cache";

/**
 * Starts the offline cache, notification sync and service worker. Must run after sign-in, or the worker would cache the
 * sign-in page as the app shell.
 */
export function startOfflineSupport(): void {
  if (!("serviceWorker" in navigator)) return;
  startOfflineCache();
  startNotificationSync();
  // The service worker posts `open` with a path when a notification is tapped.
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<{ open?: string }>) =>
    data.open && navigate(data.open, { isExplicit: false });
  // Requests persistent storage only in the installed app, since a browser tab would show a permission prompt.
  if (isInstalled()) void navigator.storage.persist();
  if (process.env.NODE_ENV !== "production") return;
  const registerServiceWorker = () => void navigator.serviceWorker.register("/sw.js").catch(() => {});
  registerServiceWorker();
  // Retries a service worker installation that a network failure interrupted.
  document.addEventListener("visibilitychange", () => navigator.serviceWorker.controller ?? registerServiceWorker());
}
