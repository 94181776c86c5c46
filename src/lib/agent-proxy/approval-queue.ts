import { and, eq, gt, lt, sql } from "drizzle-orm";
import type { PendingApproval } from "@/protocol/agents";
import { ROUTES } from "@/protocol/routes";
import type { Database } from "../db/database";
import type { RetryingWriteQueue } from "../db/retrying-write-queue";
import type { ChangeFeed } from "../core/change-feed";
import { ACKNOWLEDGEMENT_TIMEOUT_MS, type PushService } from "../push/push-service";
import { AppError } from "../core/errors";
import type { RequestBody } from "../api-formats/request-body";
import type { Approval, RequestReview } from "./request-review";
import type { SavedEditStore } from "./saved-edit-store";
import { approvalRequiredThreads, rejections } from "./tables";

// Claude Code times out and resends a request after about five minutes without a response.
const APPROVAL_TIMEOUT_MS = 4 * 60_000;
const REJECTION_TTL_MS = 15 * 60_000;
const MAX_PENDING_REQUESTS = 50;

interface ApprovalRequest extends Omit<PendingApproval, "expiresAt"> {
  threadId: string;
  /** Creates a new review on each call, so that a pending request does not retain its parsed body. */
  createReview: () => RequestReview;
  /** Lazily computes a hash that is equal for a resent request, regardless of cache markers and parameters. */
  getFingerprint: () => string;
}

interface QueuedApproval {
  request: ApprovalRequest;
  expiresAt: number;
  isAcknowledged: boolean;
  resolveOutcome: (outcome: RequestBody | AppError) => void;
}

const createRejectionError = (reason: string) => new AppError("FORBIDDEN", `${reason} It was not sent to any model.`);

/**
 * In-memory queue of proxy requests awaiting approval. A request is forwarded only after `approve(id)`, and is rejected
 * after `APPROVAL_TIMEOUT_MS` (4 minutes).
 */
export class ApprovalQueue {
  private readonly pendingApprovals = new Map<string, QueuedApproval>();

  private readonly approvalRequiredQuery;
  private readonly activeRejectionsQuery;

  constructor(
    private readonly dependencies: {
      db: Database;
      changeFeed: ChangeFeed;
      pushService: Pick<PushService, "send">;
      writeQueue: RetryingWriteQueue;
      savedEdits: SavedEditStore;
    },
  ) {
    const threadId = sql.placeholder("threadId");
    this.approvalRequiredQuery = dependencies.db
      .select()
      .from(approvalRequiredThreads)
      .where(eq(approvalRequiredThreads.threadId, threadId))
      .prepare();
    this.activeRejectionsQuery = dependencies.db
      .select()
      .from(rejections)
      .where(and(eq(rejections.threadId, threadId), gt(rejections.expiresAt, sql.placeholder("now"))))
      .prepare();
  }

  isApprovalRequired(threadId: string): boolean {
    return this.approvalRequiredQuery.get({ threadId }) !== undefined;
  }

  setApprovalRequired(threadId: string, isRequired: boolean): void {
    const { db } = this.dependencies;
    if (isRequired) db.insert(approvalRequiredThreads).values({ threadId }).onConflictDoNothing().run();
    else db.delete(approvalRequiredThreads).where(eq(approvalRequiredThreads.threadId, threadId)).run();
  }

  list(): PendingApproval[] {
    return [...this.pendingApprovals.values()].map(({ request: { id, name, modelId, excerpt }, expiresAt }) => ({
      id,
      name,
      modelId,
      excerpt,
      expiresAt,
    }));
  }

  createReview(id: string): RequestReview {
    return this.getPendingApproval(id).request.createReview();
  }

  assertNotRejected({ threadId, getFingerprint }: Pick<ApprovalRequest, "threadId" | "getFingerprint">): void {
    const activeRejections = this.activeRejectionsQuery.all({ threadId, now: Date.now() });
    const requestFingerprint = activeRejections.length > 0 && getFingerprint();
    if (activeRejections.some((rejection) => rejection.fingerprint === requestFingerprint))
      throw createRejectionError("This turn was rejected a moment ago, and stays so for 15 minutes.");
  }

  /**
   * Queues `request` and resolves with the approved body. Rejects if the request is rejected or times out, or if
   * `signal` aborts.
   */
  waitForApproval(request: ApprovalRequest, signal: AbortSignal): Promise<RequestBody> {
    const { changeFeed, pushService } = this.dependencies;
    if (this.pendingApprovals.size >= MAX_PENDING_REQUESTS)
      throw createRejectionError(`${MAX_PENDING_REQUESTS} requests are waiting for the owner already.`);
    const publishChange = () => changeFeed.publish(() => ({ type: "workspace.changed" }));
    return new Promise((resolve, reject) => {
      const resolveOutcome = (outcome: RequestBody | AppError) => {
        if (!this.pendingApprovals.has(request.id)) return;
        this.pendingApprovals.delete(request.id);
        timers.forEach(clearTimeout);
        publishChange();
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const pendingApproval = {
        request,
        resolveOutcome,
        isAcknowledged: false,
        expiresAt: Date.now() + APPROVAL_TIMEOUT_MS,
      };
      const timers = [
        setTimeout(
          () => this.reject(request.id, "The owner did not approve this request within four minutes."),
          APPROVAL_TIMEOUT_MS,
        ),
        setTimeout(
          () =>
            pendingApproval.isAcknowledged ||
            void pushService.send({
              path: ROUTES.xray.build(),
              title: "A request is waiting",
              body: "Approve or reject it within four minutes.",
            }),
          ACKNOWLEDGEMENT_TIMEOUT_MS,
        ),
      ];
      this.pendingApprovals.set(request.id, pendingApproval);
      signal.addEventListener("abort", () =>
        resolveOutcome(createRejectionError("The request was given up while it waited.")),
      );
      publishChange();
    });
  }

  acknowledge(id: string): void {
    this.getPendingApproval(id).isAcknowledged = true;
  }

  approve(id: string, { body, editsToSave }: Approval): void {
    const { resolveOutcome, request } = this.getPendingApproval(id);
    this.dependencies.savedEdits.saveEdits(request.threadId, editsToSave);
    resolveOutcome(body);
  }

  reject(id: string, reason = "The owner rejected this request."): void {
    const { db } = this.dependencies;
    const { resolveOutcome, request } = this.getPendingApproval(id);
    resolveOutcome(createRejectionError(reason));
    const row = {
      fingerprint: request.getFingerprint(),
      threadId: request.threadId,
      expiresAt: Date.now() + REJECTION_TTL_MS,
    };
    this.dependencies.writeQueue.write(`rejection ${id}`, () => {
      db.delete(rejections).where(lt(rejections.expiresAt, Date.now())).run();
      db.insert(rejections).values(row).onConflictDoNothing().run();
    });
  }

  /**
   * Rejects all pending requests with `error` at shutdown. No rejection is stored, so clients can retry after the
   * restart.
   */
  rejectAllPending(error: AppError): void {
    for (const { resolveOutcome } of [...this.pendingApprovals.values()]) resolveOutcome(error);
  }

  private getPendingApproval(id: string): QueuedApproval {
    const pendingApproval = this.pendingApprovals.get(id);
    if (!pendingApproval)
      throw new AppError(
        "GONE",
        "This request is no longer waiting: it was answered, ran out of time, or its client left.",
      );
    return pendingApproval;
  }
}
