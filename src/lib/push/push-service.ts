import { eq } from "drizzle-orm";
import type { PushMessage, PushStatus } from "@/protocol/push";
import type { SessionStore } from "../auth/session-store";
import type { Config } from "../core/config";
import type { Database } from "../db/database";
import type { AppLogger } from "../core/logger";
import { AppError } from "../core/errors";
import { pushKeys, pushSubscriptions } from "./tables";

type Subscription = typeof pushSubscriptions.$inferSelect;

export interface PushNotification {
  /** The URL path that the notification opens. A later notification with the same `path` replaces this one. */
  path: string;
  title: string;
  body: string;
  /** Replaces `title` and `body` for a subscription with `showsText` enabled. */
  textPreview?: { title: string; body: string };
}

// The push service origins of Safari, Chrome, Firefox and Edge. `subscribe` rejects an endpoint with any other origin.
const PUSH_SERVICE_ORIGIN_PATTERN =
  /^https:\/\/(([\w-]+\.)+(push\.apple|notify\.windows|push\.services\.mozilla)\.com|fcm\.googleapis\.com|jmt17\.google\.com)$/;
const LOOPBACK_URL_PATTERN = /^http:\/\/127\.0\.0\.1:\d+(\/|$)/;
/** A push notification is sent unless a visible page acknowledges the event within this time. */
export const ACKNOWLEDGEMENT_TIMEOUT_MS = 3000;
const REQUEST_TIMEOUT_MS = 8000;
const MESSAGE_TTL_SECONDS = 86_400;

/** Sends Web Push notifications to subscribed devices. */
export class PushService {
  constructor(
    private readonly deps: {
      db: Database;
      config: Config;
      sessions: SessionStore;
      log: AppLogger;
      getBadgeCount: () => number;
    },
  ) {}

  async getStatus(endpoint: string | undefined): Promise<PushStatus> {
    const subscription = this.listSubscriptions().find((candidate) => candidate.endpoint === endpoint);
    return { publicKey: (await this.getVapidKeys()).publicKey, showsText: subscription?.showsText ?? null };
  }

  subscribe(subscription: Subscription): void {
    const { db, config } = this.deps;
    const { origin } = new URL(subscription.endpoint);
    // A loopback endpoint is allowed only if `config.openRouterUrl` is also loopback, as in tests.
    if (
      !PUSH_SERVICE_ORIGIN_PATTERN.test(origin) &&
      !(LOOPBACK_URL_PATTERN.test(origin) && LOOPBACK_URL_PATTERN.test(config.openRouterUrl))
    )
      throw new AppError(
        "INVALID_REQUEST",
        "This browser's push service is not Apple's, Google's, Mozilla's or Microsoft's.",
      );
    db.insert(pushSubscriptions)
      .values(subscription)
      .onConflictDoUpdate({ target: pushSubscriptions.endpoint, set: subscription })
      .run();
  }

  unsubscribe(endpoint: string): void {
    this.deps.db.delete(pushSubscriptions).where(eq(pushSubscriptions.endpoint, endpoint)).run();
  }

  listSubscriptions(): Subscription[] {
    const storedSubscriptions = this.deps.db.select().from(pushSubscriptions).all();
    const activeSessions = storedSubscriptions.length > 0 ? this.deps.sessions.list() : [];
    return storedSubscriptions.filter(({ sessionId }) => activeSessions.some(({ id }) => id === sessionId));
  }

  /** Sends `notification` to every subscription. Never rejects: a delivery failure is only logged. */
  async send(notification: PushNotification): Promise<void> {
    const { log } = this.deps;
    await Promise.all(
      this.listSubscriptions().map((subscription) =>
        this.postNotification(subscription, notification).catch((error: unknown) => log.warn({ error }, "push failed")),
      ),
    );
  }

  private async postNotification(
    { endpoint, p256dh, auth, showsText }: Subscription,
    { path, textPreview, ...defaultContent }: PushNotification,
  ): Promise<void> {
    const { config, log } = this.deps;
    const { generateRequestDetails } = await import("web-push");
    const badgeCount = this.deps.getBadgeCount();
    const message: PushMessage = {
      web_push: 8030,
      notification: {
        ...((showsText && textPreview) || defaultContent),
        navigate: config.publicOrigin + path,
        tag: path,
        app_badge: badgeCount,
      },
      app_badge: badgeCount,
    };
    // Apple rejects a VAPID subject on localhost.
    const subject = config.publicOrigin.startsWith("https:") ? config.publicOrigin : "mailto:owner@example.com";
    const { headers, body } = generateRequestDetails({ endpoint, keys: { p256dh, auth } }, JSON.stringify(message), {
      TTL: MESSAGE_TTL_SECONDS,
      urgency: "high",
      vapidDetails: { subject, ...(await this.getVapidKeys()) },
    });
    const response = await fetch(endpoint, {
      method: "POST",
      headers,
      body: new Uint8Array(body),
      redirect: "error",
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (response.status === 404 || response.status === 410) this.unsubscribe(endpoint);
    else if (!response.ok) log.warn({ status: response.status }, "push service rejected the notification");
  }

  private async getVapidKeys(): Promise<{ publicKey: string; privateKey: string }> {
    const { db } = this.deps;
    const row = db.select().from(pushKeys).get();
    if (row) return { publicKey: row.publicKey, privateKey: row.privateKey };
    const { generateVAPIDKeys } = await import("web-push");
    const { publicKey, privateKey } = generateVAPIDKeys();
    db.insert(pushKeys).values({ id: 1, publicKey, privateKey }).onConflictDoNothing().run();
    return this.getVapidKeys();
  }
}
