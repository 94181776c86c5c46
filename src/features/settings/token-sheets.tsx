import { useState } from "react";
import { DEFAULT_TOKEN_CAP_USD, type AgentTokenWithSpend } from "@/protocol/agents";
import { MAX_NAME_CHARACTERS } from "@/protocol/projects";
import { ConfirmSheet } from "@/ui/lazy-sheets";
import { Button, Toggle } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import { showSheet, type HostedSheetProps } from "@/ui/sheet-host";
import { showErrorToast } from "@/client/api/error-reporting";
import { TextField, Form, CopyableSecret, type FormValues } from "./form-controls";
import { parseBudgetCapOrThrow } from "@/client/actions/budget-cap";
import { LabeledRow } from "@/ui/section";
import { createToken, revokeToken, updateToken } from "@/client/api/resources/tokens";
import { useApiMutation } from "@/client/sync/query-hooks";

function DailyCapField({ capUsd }: { capUsd: number | null }) {
  return (
    <>
      <LabeledRow name="Each day, $">
        <TextField
          label="Dollars a day"
          name="cap"
          required={false}
          placeholder="The chat's budget"
          inputMode="decimal"
          autoComplete="off"
          defaultValue={capUsd ?? ""}
        />
      </LabeledRow>
      <p className="note muted">A budget of its own, apart from the chat’s. Left blank, it spends from the chat’s.</p>
    </>
  );
}

export function NewTokenSheet(sheetProps: HostedSheetProps) {
  const mutation = useApiMutation((values: FormValues) =>
    createToken({ name: values.name, dailyCapUsd: parseBudgetCapOrThrow(values.cap) }),
  );
  const token = mutation.data?.token;
  return (
    <Sheet title="A token for an agent" dismissible={!token && !mutation.isPending} {...sheetProps}>
      {token ? (
        <>
          <p className="note">Copy it now: it is not shown again.</p>
          <CopyableSecret text={token} label="Copy the token" />
          <p className="note">It opens {location.origin}/v1. For “spchat run” on another computer, set these there:</p>
          <CopyableSecret
            text={`export SPCHAT_URL=${location.origin}\nexport SPCHAT_TOKEN=${token}`}
            label="Copy the settings"
          />
          <Button primary onClick={sheetProps.onClose}>
            Done
          </Button>
        </>
      ) : (
        <Form submitLabel="Create token" mutation={mutation}>
          <TextField label="Name" name="name" maxLength={MAX_NAME_CHARACTERS} autoComplete="off" />
          <DailyCapField capUsd={DEFAULT_TOKEN_CAP_USD} />
        </Form>
      )}
    </Sheet>
  );
}

export function TokenSheet({ token, ...sheetProps }: { token: AgentTokenWithSpend } & HostedSheetProps) {
  const [isApprovalRequired, setApprovalRequired] = useState(token.holding);
  const updateApprovalRequired = (isRequired: boolean) =>
    void updateToken(token.id, { holding: isRequired }).then(() => setApprovalRequired(isRequired), showErrorToast);
  const capMutation = useApiMutation((values: FormValues) =>
    updateToken(token.id, { dailyCapUsd: parseBudgetCapOrThrow(values.cap) }).then(sheetProps.onClose),
  );
  const confirmRevokeToken = () =>
    showSheet(ConfirmSheet, {
      title: `Revoke “${token.name}”?`,
      consequence: "Its requests in progress are cut, and it opens nothing any more.",
      action: "Revoke token",
      onConfirm: () => void revokeToken(token.id).catch(showErrorToast),
    });
  return (
    <Sheet title={token.name} {...sheetProps}>
      <div className="row">
        <Toggle className="grow" isPressed={isApprovalRequired} onChange={updateApprovalRequired}>
          Hold every request
        </Toggle>
        <Button onClick={confirmRevokeToken}>Revoke</Button>
      </div>
      <Form submitLabel="Save budget" mutation={capMutation}>
        <DailyCapField capUsd={token.dailyCapUsd} />
      </Form>
    </Sheet>
  );
}
