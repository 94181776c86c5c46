import type { PushMessage } from "@/protocol/push";
import { ROUTES } from "@/protocol/routes";

declare const self: ServiceWorkerGlobalScope;

async function showNotification(message: PushMessage | undefined): Promise<void> {
  const { title = "Answer ready", body, tag, navigate } = message?.notification ?? {};
  // Closes the existing notifications with the same `tag`, because iOS does not replace them.
  const existingNotifications = await self.registration.getNotifications().catch(() => []);
  for (const notification of existingNotifications) if (notification.tag === tag) notification.close();
  await self.registration.showNotification(title, { body, tag, icon: "/icons/any-192.png", data: navigate });
  if (message && "setAppBadge" in self.navigator) await self.navigator.setAppBadge(message.app_badge);
}

/** Shows a notification for every push, since iOS otherwise revokes the subscription. */
export function handlePush(event: PushEvent): void {
  event.waitUntil(showNotification(event.data?.json()));
}

async function openAppPath(path: string): Promise<void> {
  const [windowClient] = await self.clients.matchAll({ type: "window" });
  if (!windowClient) return void (await self.clients.openWindow(path));
  // Posts `path` to the page for client-side navigation, which preserves the typed text and needs no request.
  windowClient.postMessage({ open: path });
  await windowClient.focus();
}

export function handleNotificationClick(event: NotificationEvent): void {
  event.notification.close();
  event.waitUntil(openAppPath(new URL(event.notification.data ?? ROUTES.home.build(), self.origin).pathname));
}
