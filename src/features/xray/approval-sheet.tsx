import { useState } from "react";
import type { PendingApproval } from "@/protocol/agents";
import { formatCount } from "@/protocol/format";
import { Alert } from "@/ui/indicators";
import { Button, Toggle } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { useWorkspace } from "@/client/stores/workspace-store";
import {
  approveRequest,
  getApprovalContentQuery,
  getApprovalJsonQuery,
  rejectRequest,
} from "@/client/api/resources/approvals";
import { useApiMutation, useApiQuery } from "@/client/sync/query-hooks";
import { ColumnLoading } from "./column";
import { Countdown } from "./countdown";
import { ApprovalAttachments } from "./approval-attachments";
import { ApprovalTextField } from "./approval-text-field";
import styles from "./xray.module.css";

interface RequestDraft {
  editedTexts?: Record<number, string>;
  json?: string;
}

/**
 * Unsent edits by request id. Stored outside the component, so that an accidental tap outside the sheet does not
 * discard them.
 */
const draftsByRequestId = new Map<string, RequestDraft>();

export default function ApprovalSheet({
  pendingRequest,
  ...sheetProps
}: { pendingRequest: PendingApproval } & HostedSheetProps) {
  const { id } = pendingRequest;
  const [isJsonMode, setJsonMode] = useState(draftsByRequestId.get(id)?.json !== undefined);
  const { data: requestContent, errorMessage: loadErrorMessage } = useApiQuery(getApprovalContentQuery(id));
  const originalJson = useApiQuery(isJsonMode ? getApprovalJsonQuery(id) : null).data?.json;
  const [{ editedTexts = {}, json }, setDraft] = useState(draftsByRequestId.get(id) ?? {});
  const saveDraft = (draft: RequestDraft) => {
    draftsByRequestId.set(id, draft);
    setDraft(draft);
  };
  const texts = requestContent?.texts ?? [];
  const edits = texts.flatMap(({ path, text }, index) => {
    const editedText = editedTexts[index] ?? text;
    return editedText === text ? [] : { path, text: editedText };
  });
  const isPending = useWorkspace().holds.some((approval) => approval.id === id);
  const isEdited =
    json !== undefined || texts.some(({ text, original = text }, index) => (editedTexts[index] ?? text) !== original);
  const hasUnsentEdits = json !== undefined || edits.length > 0;
  const decisionMutation = useApiMutation((isApproved: boolean) =>
    (isApproved ? approveRequest(id, { json, edits }) : rejectRequest(id)).then(sheetProps.onClose),
  );

  const discardJsonEdits = () => {
    saveDraft({});
    decisionMutation.reset();
  };

  const fields = texts.map((text, index) => (
    <ApprovalTextField
      key={index}
      editableText={text}
      value={editedTexts[index] ?? text.text}
      rowCount={index === 0 ? 6 : 3}
      onChange={(value) => saveDraft({ editedTexts: { ...editedTexts, [index]: value } })}
    />
  ));
  const omittedContentLabels = [
    requestContent?.earlierMessageCount && formatCount(requestContent.earlierMessageCount, "earlier message"),
    requestContent?.toolCount && formatCount(requestContent.toolCount, "tool"),
  ].filter(Boolean);
  return (
    <Sheet title={`${pendingRequest.name} asks ${pendingRequest.modelId}`} {...sheetProps}>
      {!requestContent && <ColumnLoading errorMessage={loadErrorMessage} />}
      {isJsonMode && originalJson !== undefined && (
        <>
          <textarea
            aria-label="The whole request"
            rows={14}
            spellCheck={false}
            autoCapitalize="off"
            className={`inset field ${styles.json}`}
            value={json ?? originalJson}
            onChange={({ target }) => saveDraft({ json: target.value })}
          />
          <p className="note">
            Changes to the messages, system prompt and tools stay for later turns. Any other is for this request only.
          </p>
        </>
      )}
      {!isJsonMode && requestContent && (
        <>
          {fields[0]}
          <ApprovalAttachments approvalId={id} attachments={requestContent.attachments} />
          {fields.slice(1)}
          {omittedContentLabels.length > 0 && (
            <p className="note">The whole request has {omittedContentLabels.join(" and ")}.</p>
          )}
        </>
      )}
      <Toggle isPressed={isJsonMode} disabled={hasUnsentEdits} onChange={setJsonMode}>
        The whole request, as JSON
      </Toggle>
      {json !== undefined && <Button onClick={discardJsonEdits}>Discard my edits</Button>}
      <div className={`stack ${styles.approvalActions}`}>
        {decisionMutation.errorMessage && <Alert isLive>{decisionMutation.errorMessage}</Alert>}
        <p className="note">
          {isPending ? (
            <>
              It is rejected by itself in <Countdown expiresAt={pendingRequest.expiresAt} />.
            </>
          ) : (
            "It is no longer waiting."
          )}
        </p>
        <div className="row">
          <Button disabled={!isPending} onClick={() => decisionMutation.mutate(false)}>
            Reject
          </Button>
          <Button
            primary
            className="grow"
            disabled={!requestContent || !isPending}
            onClick={() => decisionMutation.mutate(true)}
          >
            {isEdited ? "Approve as edited" : "Approve"}
          </Button>
        </div>
      </div>
    </Sheet>
  );
}
