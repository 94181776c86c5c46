import type { ChangeEvent } from "@/protocol/workspace";

// A subscriber with more unread events is disconnected, and refetches its data when it reconnects.
const MAX_BACKLOG_EVENTS = 500;

/** Publishes change events to every visible browser tab, so that clients do not poll. */
export class ChangeFeed {
  private readonly listeners = new Set<(event: ChangeEvent) => void>();

  get hasSubscribers(): boolean {
    return this.listeners.size > 0;
  }

  /** Sends the result of `createEvent` to all subscribers. Does not call `createEvent` if there are none. */
  publish(createEvent: () => ChangeEvent): void {
    if (this.listeners.size === 0) return;
    const event = createEvent();
    for (const listener of this.listeners) listener(event);
  }

  async *subscribe(signal: AbortSignal): AsyncGenerator<ChangeEvent[]> {
    const backlog: ChangeEvent[] = [{ type: "connected" }];
    let notifyConsumer = () => {};
    const listener = (event: ChangeEvent) => {
      backlog.push(event);
      if (backlog.length > MAX_BACKLOG_EVENTS) this.listeners.delete(listener);
      notifyConsumer();
    };
    this.listeners.add(listener);
    signal.addEventListener("abort", () => {
      this.listeners.delete(listener);
      notifyConsumer();
    });
    while (!signal.aborted && backlog.length <= MAX_BACKLOG_EVENTS) {
      if (backlog.length > 0) yield backlog.splice(0);
      else await new Promise<void>((resolve) => (notifyConsumer = resolve));
    }
  }
}
