import type { PendingRequestContent } from "@/protocol/approvals";
import { ApiError, fetchJson } from "../http-client";
import { defineJsonQuery } from "../query-client";

const getApprovalUrl = (id: string) => `/api/holds/${id}`;

export const getApprovalContentQuery = (id: string) =>
  defineJsonQuery<PendingRequestContent>("approval", getApprovalUrl(id));

export const getApprovalJsonQuery = (id: string) =>
  defineJsonQuery<{ json: string }>("approval", `${getApprovalUrl(id)}?whole=true`);

export const getApprovalAttachmentUrl = (id: string, index: number) =>
  `${getApprovalUrl(id)}/attachment?index=${index}`;

interface RequestEdits {
  /** JSON text that replaces the entire body of the pending request. */
  json?: string;
  edits: Pick<PendingRequestContent["texts"][number], "path" | "text">[];
}

/** Rejects without sending a request if `body.json` is not valid JSON. */
export async function approveRequest(id: string, body: RequestEdits): Promise<void> {
  try {
    JSON.parse(body.json ?? "{}");
  } catch (cause) {
    // Uses the browser's `SyntaxError` message, which includes the position of the error.
    throw new ApiError({ code: "INVALID_REQUEST", message: String(cause), retryable: false }, true, { cause });
  }
  await fetchJson(getApprovalUrl(id), { body });
}

export const rejectRequest = (id: string) => fetchJson(getApprovalUrl(id), { method: "DELETE" });
