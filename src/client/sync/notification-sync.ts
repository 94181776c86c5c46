/**
 * iOS handles a declarative push without the service worker, and a tap may only bring the running app to the
 * foreground. The page therefore shows toasts for new answers, closes outdated notifications and updates the app badge
 * itself.
 */
import { computeBadgeCount } from "@/protocol/push";
import { ROUTES } from "@/protocol/routes";
import { useConnection } from "../stores/connection-store";
import { createPrefixedStorage } from "../storage/local-storage";
import { useConversationList } from "../stores/conversation-list-store";
import { getOpenConversationId } from "../routing/routes";
import { useWorkspaceStore } from "../stores/workspace-store";
import { announceAnswer } from "./read-receipts";

/** `updatedAt` of each unread conversation, by id. */
type UnreadSnapshot = Record<string, number>;

/**
 * Persists the snapshot, since iOS may terminate the hidden app and restart it at its last page when a notification is
 * tapped.
 */
const storage = createPrefixedStorage("unread");

/** Returns true if notifications are supported and permitted. Safari supports them only in the installed app. */
const hasNotificationPermission = () => "Notification" in window && Notification.permission === "granted";

const listUnreadConversations = () =>
  Object.values(useConversationList.getState().byId).filter(({ unread, archived }) => unread && !archived);

const getApprovalCount = () => useWorkspaceStore.getState().workspace?.holds.length ?? 0;

/** Returns the path that a tap on `notification` opens. A declarative notification may have only `navigate`. */
function getNotificationPath(notification: Notification): string {
  const url: unknown = notification.data ?? ("navigate" in notification ? notification.navigate : undefined);
  return typeof url === "string" && url ? new URL(url, location.origin).pathname : notification.tag;
}

/** Keeps only the newest notification for each of `pendingPaths`. */
async function closeOutdatedNotifications(pendingPaths: string[]): Promise<void> {
  const registration = await navigator.serviceWorker.getRegistration();
  if (!registration || !hasNotificationPermission()) return;
  const remainingPaths = new Set(pendingPaths);
  for (const notification of (await registration.getNotifications()).toReversed()) {
    const isNewestPending = remainingPaths.delete(getNotificationPath(notification));
    if (!isNewestPending) notification.close();
  }
}

export function startNotificationSync(): void {
  /** False from the moment the page is hidden until its stores have been refetched. */
  let isCurrent = false;
  let unreadWhenHidden = hasNotificationPermission() ? storage.readAll().last : undefined;
  let appliedState: string | undefined;

  const applyState = () => {
    if (!isCurrent) return;
    const unreadConversations = listUnreadConversations();
    const approvalCount = getApprovalCount();
    const pendingPaths = [
      ...unreadConversations.map(({ id }) => ROUTES.conversation.build(id)),
      ...(approvalCount > 0 ? [ROUTES.xray.build()] : []),
    ];
    const state = `${approvalCount} ${pendingPaths.join()}`;
    if (state === appliedState) return;
    appliedState = state;
    closeOutdatedNotifications(pendingPaths).catch(console.warn);
    if ("setAppBadge" in navigator)
      navigator.setAppBadge(computeBadgeCount(unreadConversations, approvalCount)).catch(console.warn);
  };

  // A pending approval needs no toast, since its banner is on every page.
  const announceNewAnswers = (previousSnapshot: UnreadSnapshot) => {
    const answeredConversations = listUnreadConversations().filter(
      ({ id, updatedAt }) => id !== getOpenConversationId() && previousSnapshot[id] !== updatedAt,
    );
    for (const conversation of answeredConversations.sort((a, b) => a.updatedAt - b.updatedAt))
      announceAnswer(conversation);
  };

  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) return;
    isCurrent = false;
    unreadWhenHidden ??= Object.fromEntries(listUnreadConversations().map(({ id, updatedAt }) => [id, updatedAt]));
    storage.write("last", unreadWhenHidden);
  });
  const handleSync = () => {
    if (document.hidden) return;
    isCurrent = true;
    // Forces an update, since a push may have changed the badge while the page was hidden.
    appliedState = undefined;
    applyState();
    if (unreadWhenHidden) announceNewAnswers(unreadWhenHidden);
    unreadWhenHidden = undefined;
  };
  useConnection.subscribe(({ syncCount }, previousState) => {
    if (syncCount !== previousState.syncCount) handleSync();
  });
  useConversationList.subscribe(applyState);
  useWorkspaceStore.subscribe(applyState);
  if (useConnection.getState().syncCount > 0) handleSync();
}
