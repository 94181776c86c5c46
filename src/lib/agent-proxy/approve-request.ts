import type { TextEdit } from "@/protocol/approvals";
import type { ModelSelector } from "../catalog/model-selector";
import type { ApprovalQueue } from "./approval-queue";
import { getRequestedModelName } from "./requested-model";

/**
 * Approves the pending request `id`. `json` replaces the whole request. Otherwise `edits` are applied over the thread's
 * saved edits.
 */
export async function approveRequest(
  { approvalQueue, modelSelector }: { approvalQueue: ApprovalQueue; modelSelector: ModelSelector },
  id: string,
  { edits = [], json }: { edits?: TextEdit[]; json?: string },
): Promise<void> {
  const review = approvalQueue.createReview(id);
  const approval = json === undefined ? review.approveTexts(edits) : review.approveJson(json);
  // Rejects an unknown model while the request is still pending and can be corrected.
  await modelSelector.selectByName(getRequestedModelName(approval.body));
  approvalQueue.approve(id, approval);
}
