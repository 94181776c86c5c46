import { showToast } from "../core/toast-store";
import { toApiError, isAuthenticationError } from "./http-client";

/**
 * Shows the message of `error` in a toast, except for an authentication error, which already redirects to the sign-in
 * page.
 */
export function showErrorToast(error: unknown): void {
  const { message, details } = toApiError(error);
  if (!isAuthenticationError(details)) showToast(message);
}

/**
 * Runs the idempotent `action`, and offers Retry after a network failure. `description` completes "Could not …".
 * A retry reuses the action's id, so that a lost response cannot create a duplicate.
 */
export function runWithRetry(description: string, action: () => Promise<unknown>): void {
  action().catch((error: unknown) => {
    const { message, hasResponse } = toApiError(error);
    const retryAction = { label: "Retry", run: () => runWithRetry(description, action) };
    showToast(`Could not ${description}. ${message}`, hasResponse ? undefined : retryAction);
  });
}
