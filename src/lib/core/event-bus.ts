import type { AppLogger } from "./logger";

type Subscriber<Event> = (event: Event) => void | Promise<void>;

/**
 * Delivers in-process events, so that a lower layer can trigger work in a higher one. `Events` maps each event name to
 * its payload.
 */
export class EventBus<Events> {
  private readonly subscribers: { [Name in keyof Events]?: Subscriber<Events[Name]>[] } = {};

  constructor(private readonly log: AppLogger) {}

  subscribe<Name extends keyof Events>(name: Name, subscriber: Subscriber<Events[Name]>): void {
    this.subscribers[name] = [...(this.subscribers[name] ?? []), subscriber];
  }

  /**
   * Calls the subscribers of `name` synchronously, in subscription order, and does not await them. An exception or
   * rejection is logged, and affects neither the caller nor another subscriber.
   */
  emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    for (const subscriber of this.subscribers[name] ?? [])
      Promise.try(subscriber, event).catch((error: unknown) =>
        this.log.error({ error, eventName: name }, "event subscriber failed"),
      );
  }
}
