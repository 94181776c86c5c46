import type { ChangeEvent } from "@/protocol/workspace";
import { createNetworkError, throwNetworkError } from "../api/http-client";
import { useConnection } from "../stores/connection-store";
import { loadEventParser, readEvents } from "../api/event-stream";
import { retryWithBackoff } from "../api/retry";
import { showErrorToast } from "../api/error-reporting";
import { refreshWorkspace } from "../stores/workspace-store";

// `isOffline` is set only if reconnecting takes longer than this delay (2,000 ms).
const OFFLINE_DELAY_MS = 2000;

/**
 * Listeners that are called with every change event. Lazily loaded modules add their own listeners, so that they are
 * excluded from the initial bundle.
 */
export const changeListeners = new Set<(event: ChangeEvent) => void>();

const loadEventHandler = () => import("./apply-change-event").catch(throwNetworkError);

/** Applies the change events from `/api/events`, reconnecting until `signal` is aborted. */
export function subscribeToChanges(signal: AbortSignal): void {
  let offlineTimer: ReturnType<typeof setTimeout> | undefined;
  const clearOfflineTimer = () => {
    clearTimeout(offlineTimer);
    offlineTimer = undefined;
  };
  signal.addEventListener("abort", clearOfflineTimer);
  const handleEvents = async (events: ChangeEvent[]) => {
    clearOfflineTimer();
    useConnection.setState({ isOffline: false });
    const { applyChangeEvent } = await loadEventHandler();
    if (signal.aborted) return;
    for (const event of events) {
      try {
        for (const listener of changeListeners) listener(event);
        applyChangeEvent(event, signal);
      } catch (error) {
        // Reports `error` without rethrowing, so that a failure to apply one `event` does not close the stream.
        showErrorToast(error);
      }
    }
  };
  retryWithBackoff(async () => {
    offlineTimer ??= setTimeout(() => useConnection.setState({ isOffline: true }), OFFLINE_DELAY_MS);
    // Loads the handler while the request is in flight. If a deploy has removed its chunk or that of the parser,
    // `refreshWorkspace` detects the new build and reloads the page.
    Promise.all([loadEventHandler(), loadEventParser()])
      .catch(refreshWorkspace)
      .catch(() => {});
    await readEvents("/api/events", { signal }, handleEvents);
    throw createNetworkError();
  }, signal).catch(showErrorToast);
}
