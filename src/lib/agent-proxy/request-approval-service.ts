import type { AgentToken } from "@/protocol/agents";
import { deriveTitleFromPrompt } from "@/protocol/conversation";
import type { ApiFormatName } from "@/protocol/xray";
import { API_FORMATS, computeDigest } from "../api-formats/api-formats";
import { readHistory } from "../api-formats/history";
import type { RequestBody } from "../api-formats/request-body";
import { type AgentTokenStore, throwInvalidTokenError } from "../auth/agent-token-store";
import type { ModelSelection, ModelSelector } from "../catalog/model-selector";
import { AppError } from "../core/errors";
import type { Recording } from "../recordings/recording";
import type { ApprovalQueue } from "./approval-queue";
import { listAttachments } from "./request-attachments";
import { RequestReview } from "./request-review";
import { getRequestedModelName } from "./requested-model";
import type { SavedEditStore } from "./saved-edit-store";

interface UnapprovedRequest {
  id: string;
  threadId: string;
  requestGroup: string;
  /** The name of the project or token, which identifies the request in the approval queue. */
  name: string;
  token: AgentToken;
  secret: string;
  formatName: ApiFormatName;
  body: RequestBody;
  recording: Recording;
  signal: AbortSignal;
}

interface ApprovedRequest {
  body: RequestBody;
  selection: ModelSelection;
  token: AgentToken;
}

/**
 * Returns a hash of the request's messages and attachments in `threadId`. Cache markers and sampling parameters do not
 * affect it.
 */
function computeFingerprint(threadId: string, formatName: ApiFormatName, body: RequestBody): string {
  const parsedBody = body.parse();
  const blocks = API_FORMATS[formatName]
    .readPrompt(parsedBody)
    .messages.filter(({ role }) => role !== "system")
    .flatMap((message) => message.blocks.filter(({ kind }) => kind !== "reasoning"));
  return computeDigest([threadId, blocks, ...listAttachments(readHistory(formatName, parsedBody))]);
}

/** Decides which body of an agent's request is forwarded: the original, or one with saved edits or the owner's edits. */
export class RequestApprovalService {
  constructor(
    private readonly dependencies: {
      modelSelector: ModelSelector;
      approvalQueue: ApprovalQueue;
      savedEdits: SavedEditStore;
      tokens: AgentTokenStore;
    },
  ) {}

  /**
   * Waits for the owner's approval if the token or the thread requires it, or if a saved edit is ambiguous. Throws
   * FORBIDDEN if the request is rejected.
   */
  async resolveRequest(request: UnapprovedRequest): Promise<ApprovedRequest> {
    const { modelSelector, approvalQueue, savedEdits, tokens } = this.dependencies;
    const { id, threadId, requestGroup, name, token, secret, formatName, body, recording, signal } = request;
    const selection = await modelSelector.selectByName(getRequestedModelName(body));
    const getFingerprint = () => computeFingerprint(threadId, formatName, body);
    approvalQueue.assertNotRejected({ threadId, getFingerprint });
    const edits = savedEdits.loadEdits(threadId);
    const isApprovalRequired = token.holding || approvalQueue.isApprovalRequired(threadId);
    // A title request quotes the first prompt, so it must not be forwarded unreviewed. It is rejected instead of
    // being queued for approval.
    if (requestGroup === "title" && (isApprovalRequired || edits.length > 0))
      throw new AppError("FORBIDDEN", "No title is written for a thread whose requests are held or edited.");

    const createReview = () => new RequestReview(formatName, body, edits);
    const recordEdit = (editedBody: RequestBody) => {
      if (editedBody !== body) recording.recordEdit(body.bytes, editedBody.bytes);
    };
    if (!isApprovalRequired) {
      const editedBody = edits.length > 0 ? createReview().applyCertainEdits() : body;
      if (editedBody) {
        recordEdit(editedBody);
        return { body: editedBody, selection, token };
      }
    }

    const excerpt = deriveTitleFromPrompt(createReview().listTexts()[0]?.text || "…");
    signal.throwIfAborted();
    recording.setModel({ modelId: selection.model.id, windowTokens: selection.windowTokens });
    recording.markPendingApproval();
    const approvedBody = await approvalQueue.waitForApproval(
      { id, threadId, getFingerprint, createReview, name, excerpt, modelId: selection.model.id },
      signal,
    );
    recordEdit(approvedBody);
    // Approval can take minutes, so the model and the token are resolved again.
    return {
      body: approvedBody,
      selection: await modelSelector.selectByName(getRequestedModelName(approvedBody)),
      token: tokens.find(secret) ?? throwInvalidTokenError(),
    };
  }
}
