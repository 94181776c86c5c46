import { setTimeout as sleep } from "node:timers/promises";
import type { Recording } from "../recordings/recording";
import { toAppError, isAppError, AppError } from "../core/errors";
import type { AgentTokenStore } from "../auth/agent-token-store";
import { UpstreamHttpError } from "./upstream-http-error";
import type { ApprovalQueue } from "./approval-queue";

const createShutdownError = () =>
  new AppError("SHUTTING_DOWN", "The server is restarting. Retry in a moment.", { retryable: true });

/** Tracks in-flight agent requests and replays, so that they can be aborted or drained. */
export class InFlightRequestRegistry {
  private readonly requestsById = new Map<
    string,
    { tokenId?: string; abortController: AbortController; completion: Promise<void> }
  >();
  private isDraining = false;

  constructor(private readonly dependencies: { approvalQueue: ApprovalQueue; tokens: AgentTokenStore }) {}

  get isIdle(): boolean {
    return this.requestsById.size === 0;
  }

  has(turnId: string): boolean {
    return this.requestsById.has(turnId);
  }

  stop(turnId: string): void {
    this.requestsById.get(turnId)?.abortController.abort();
  }

  /**
   * Aborts the requests whose token no longer exists. Reads the database, because another process can revoke a token.
   */
  abortRevokedRequests(): void {
    const validTokenIds = this.isIdle ? [] : this.dependencies.tokens.list().map(({ id }) => id);
    for (const { tokenId, abortController } of this.requestsById.values())
      if (tokenId && !validTokenIds.includes(tokenId)) abortController.abort();
  }

  async drain(graceMs: number): Promise<void> {
    this.isDraining = true;
    this.dependencies.approvalQueue.rejectAllPending(createShutdownError());
    const waitForCompletion = (timeoutMs: number) =>
      Promise.race([
        Promise.allSettled([...this.requestsById.values()].map(({ completion }) => completion)),
        sleep(timeoutMs, undefined, { ref: false }),
      ]);
    await waitForCompletion(graceMs);
    for (const { abortController } of this.requestsById.values()) abortController.abort();
    await waitForCompletion(1000);
  }

  /** Runs `executeRequest` and registers it under `id` until it finishes. Ends `recording` if it throws. */
  trackRequest(
    id: string,
    tokenId: string | undefined,
    abortController: AbortController,
    recording: Recording,
    executeRequest: () => Promise<void>,
  ): Promise<void> {
    if (this.isDraining) return Promise.reject(createShutdownError());
    const completion = executeRequest()
      .catch((error: unknown) => {
        const wasRejected = isAppError(error) && error.details.code === "FORBIDDEN";
        if (abortController.signal.aborted) recording.end("cut");
        else
          recording.end(
            wasRejected ? "rejected" : "refused",
            error instanceof UpstreamHttpError ? error.message : toAppError(error).message,
          );
        throw abortController.signal.aborted ? new AppError("FORBIDDEN", "The request was stopped.") : error;
      })
      .finally(() => this.requestsById.delete(id));
    this.requestsById.set(id, { tokenId, abortController, completion });
    return completion;
  }
}
