import type { PushStatus } from "@/protocol/push";
import { ApiError, fetchJson } from "../http-client";
import { defineQuery, setQueryData } from "../query-client";

const PUSH_PATH = "/api/push";
const PERMISSION_DENIED_MESSAGE =
  "Notifications are blocked for this app. Allow them in the device's or the browser's settings, then retry.";
const PUSH_SERVICE_ERROR_MESSAGE = "This browser could not reach its push service. Check the connection, then retry.";

interface PushState extends PushStatus {
  pushManager: PushManager;
}

export const pushStateQuery = defineQuery(["push"], async (signal): Promise<PushState> => {
  const { pushManager } = await navigator.serviceWorker.ready;
  const endpoint = (await pushManager.getSubscription())?.endpoint;
  return { pushManager, ...(await fetchJson<PushStatus>(PUSH_PATH, { body: { endpoint }, signal })) };
});

/**
 * Creates a push subscription and registers it with the server. Nothing may be awaited before `pushManager.subscribe`,
 * since iOS prompts for permission only during a user gesture.
 */
async function subscribeToPush({ pushManager, publicKey }: PushState, showsText: boolean): Promise<void> {
  const subscriptionOptions = { userVisibleOnly: true, applicationServerKey: publicKey };
  const subscription = await pushManager.subscribe(subscriptionOptions).catch(async (error: unknown) => {
    // An existing subscription with a different server key, for example from before a restore, must be removed first.
    if (!(await (await pushManager.getSubscription())?.unsubscribe())) throw error;
    return pushManager.subscribe(subscriptionOptions);
  });
  await fetchJson(PUSH_PATH, { method: "PATCH", body: { ...subscription.toJSON(), showsText } });
}

async function unsubscribeFromPush({ pushManager }: PushState): Promise<void> {
  const subscription = await pushManager.getSubscription();
  if (!subscription) return;
  await fetchJson(PUSH_PATH, { method: "DELETE", body: { endpoint: subscription.endpoint } });
  await subscription.unsubscribe();
}

/** Rethrows an error of the browser's Push API as an `ApiError`. */
function throwPushError(cause: unknown): never {
  if (cause instanceof ApiError) throw cause;
  const message = Notification.permission === "granted" ? PUSH_SERVICE_ERROR_MESSAGE : PERMISSION_DENIED_MESSAGE;
  throw new ApiError({ code: "UNKNOWN", message, retryable: true }, true, { cause });
}

/** Subscribes this browser, or unsubscribes it if `showsText` is null. Must be called during a user gesture. */
export async function updatePushSubscription(pushState: PushState, showsText: boolean | null): Promise<void> {
  const updatePromise = showsText === null ? unsubscribeFromPush(pushState) : subscribeToPush(pushState, showsText);
  await updatePromise.catch(throwPushError);
  setQueryData(pushStateQuery, { ...pushState, showsText });
}
