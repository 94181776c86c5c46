import { throwNetworkError, toApiError } from "./http-client";

const RETRY_DELAYS_MS = [250, 500, 1000, 2000, 3000];
const HIDDEN_PAGE_RETRY_DELAY_MS = 15_000;
// An attempt that lasted longer than this had a working connection, so the backoff is reset.
const BACKOFF_RESET_THRESHOLD_MS = 5000;

const pendingDelayResolvers = new Set<() => void>();

/** Ends all pending backoff delays immediately. Called when the server is likely to be reachable again. */
export function skipRetryDelays(): void {
  for (const resolveDelay of [...pendingDelayResolvers]) resolveDelay();
}

function waitForRetryDelay(delayMs: number): Promise<void> {
  return new Promise((resolve) => {
    const resolveDelay = () => {
      clearTimeout(timer);
      pendingDelayResolvers.delete(resolveDelay);
      resolve();
    };
    const timer = setTimeout(resolveDelay, delayMs);
    pendingDelayResolvers.add(resolveDelay);
  });
}

/**
 * Retries the idempotent `operation` after network failures and while the server restarts. Rejects with any other
 * error. Resolves with undefined once `signal` is aborted.
 */
export async function retryWithBackoff<Result>(
  operation: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result | undefined> {
  for (let failureCount = 0; !signal?.aborted; failureCount++) {
    const startedAt = Date.now();
    try {
      return await operation();
    } catch (error) {
      const { hasResponse, details } = toApiError(error);
      if (signal?.aborted) break;
      if (hasResponse && details.code !== "SHUTTING_DOWN") throw error;
    }
    if (Date.now() - startedAt > BACKOFF_RESET_THRESHOLD_MS) failureCount = 0;
    await waitForRetryDelay(
      document.hidden && failureCount >= RETRY_DELAYS_MS.length
        ? HIDDEN_PAGE_RETRY_DELAY_MS
        : (RETRY_DELAYS_MS[Math.min(failureCount, RETRY_DELAYS_MS.length - 1)] ?? 0),
    );
  }
  return undefined;
}

/** Calls `importModule`, retrying while its chunk cannot be fetched. Resolves with undefined once `signal` is aborted. */
export const importWithRetry = <Module>(importModule: () => Promise<Module>, signal?: AbortSignal) =>
  retryWithBackoff(() => importModule().catch(throwNetworkError), signal);
