import { clearDurableStorage } from "./durable-storage";
import type { LocalValues } from "./stored-types";

const PENDING_SIGN_OUT_KEY = "signing-out";

let isSignedOut = false;

export const markSignOutPending = () => localStorage.setItem(PENDING_SIGN_OUT_KEY, "pending");
export const hasPendingSignOut = () => PENDING_SIGN_OUT_KEY in localStorage;
export const clearPendingSignOut = () => localStorage.removeItem(PENDING_SIGN_OUT_KEY);

export const isLocalDataCleared = () => isSignedOut;

/**
 * Creates a store for small values in localStorage under `prefix`, with synchronous reads. Use `createDurableStorage`
 * for large values.
 */
export function createPrefixedStorage<Prefix extends keyof LocalValues>(prefix: Prefix) {
  return {
    readAll(): Record<string, LocalValues[Prefix]> {
      const entries = Object.entries<string>(localStorage).filter(([key]) => key.startsWith(`${prefix}:`));
      return Object.fromEntries(entries.map(([key, json]) => [key.slice(prefix.length + 1), JSON.parse(json)]));
    },

    write(key: string, value: LocalValues[Prefix] | undefined): void {
      try {
        if (value === undefined || isSignedOut) localStorage.removeItem(`${prefix}:${key}`);
        else localStorage.setItem(`${prefix}:${key}`, JSON.stringify(value));
      } catch {
        // The quota is exceeded. `value` is still in memory; the stale stored value is removed so that a reload does
        // not restore it.
        localStorage.removeItem(`${prefix}:${key}`);
      }
    },
  };
}

/**
 * Deletes stored data, caches, the app badge and the service worker. Keeps only the preferences, whose localStorage
 * keys have no prefix.
 */
export async function clearLocalData(): Promise<void> {
  isSignedOut = true;
  for (const key of Object.keys(localStorage)) if (key.includes(":")) localStorage.removeItem(key);
  await clearDurableStorage();
  if ("clearAppBadge" in navigator) navigator.clearAppBadge().catch(console.warn);
  if (!("serviceWorker" in navigator)) return;
  await (await navigator.serviceWorker.getRegistration())?.unregister();
  await Promise.all((await caches.keys()).map((name) => caches.delete(name)));
}
