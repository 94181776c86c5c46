import type { AppLogger } from "../core/logger";

const RETRY_DELAY_MS = 1000;

/**
 * Runs database writes for requests that are already billed. If a write fails, as on a full disk, the generation keeps
 * streaming from memory and the write is retried every `RETRY_DELAY_MS` (1 s) until it succeeds.
 */
export class RetryingWriteQueue {
  private readonly pendingWrites = new Map<string, () => void>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly log: AppLogger) {}

  /**
   * Runs `write` and queues it for retry if it throws. It replaces a pending write with the same `key`, so each write
   * must store the complete state.
   */
  write(key: string, write: () => void): void {
    try {
      write();
      this.pendingWrites.delete(key);
    } catch (error) {
      if (!this.pendingWrites.has(key)) this.log.error({ error, key }, "write failed; will retry");
      this.pendingWrites.set(key, write);
      this.timer ??= setTimeout(() => this.retryPendingWrites(), RETRY_DELAY_MS).unref();
    }
  }

  private retryPendingWrites(): void {
    this.timer = undefined;
    for (const [key, write] of [...this.pendingWrites]) this.write(key, write);
  }
}
