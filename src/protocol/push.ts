/** A Declarative Web Push payload, which iOS 18.4 and later display without starting the service worker. */
export interface PushMessage {
  web_push: 8030;
  notification: { title: string; body: string; navigate: string; tag: string; app_badge: number };
  /**
   * The app icon's badge count. Published examples disagree on the field's location, so it is sent both here and in
   * `notification`.
   */
  app_badge: number;
}

/**
 * Returns the app icon's badge count: the number of unread `conversations` plus `approvalCount`, the agent requests
 * awaiting approval.
 */
export function computeBadgeCount(conversations: { unread: boolean }[], approvalCount: number): number {
  return conversations.filter(({ unread }) => unread).length + approvalCount;
}

/** Push subscription status of one browser. `showsText` is null if the browser is not subscribed. */
export interface PushStatus {
  publicKey: string;
  showsText: boolean | null;
}
