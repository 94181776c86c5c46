import type { AppLogger } from "./logger";

/**
 * Runs background tasks at an interval. Runs of one task never overlap, and an error is logged without cancelling later
 * runs.
 */
export class PeriodicTaskRunner {
  private isStopped = false;

  constructor(private readonly log: AppLogger) {}

  scheduleTask(name: string, intervalMs: number, task: () => unknown): void {
    const runTask = async () => {
      if (this.isStopped) return;
      try {
        await task();
      } catch (error) {
        this.log.error({ error, task: name }, "periodic task failed");
      }
      setTimeout(() => void runTask(), intervalMs).unref();
    };
    void runTask();
  }

  stop(): void {
    this.isStopped = true;
  }
}
