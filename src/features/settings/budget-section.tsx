import { formatSpend } from "@/protocol/format";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { useWorkspace } from "@/client/stores/workspace-store";
import { parseBudgetCap, saveBudgetCap, type BudgetCapSetting } from "@/client/actions/budget-cap";
import { LabeledRow, Section } from "@/ui/section";
import { useAutosavedSetting } from "@/client/actions/use-autosaved-setting";

function BudgetCapField({ period, setting }: { period: "day" | "month"; setting: BudgetCapSetting }) {
  const { spend, capUsd } = useWorkspace().budget[period];
  const { fieldProps, hasUnsavedDraft, commitDraft } = useAutosavedSetting(setting, String(capUsd ?? ""), (inputText) =>
    saveBudgetCap(setting, inputText),
  );
  return (
    <>
      <LabeledRow name={`Each ${period}`}>
        <input
          aria-label={`Cap for each ${period}`}
          inputMode="decimal"
          autoComplete="off"
          placeholder="No cap"
          className="inset field"
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
          {...fieldProps}
        />
        <span className="mono cost" style={{ minWidth: 64, textAlign: "right" }}>
          {formatSpend(spend)}
          <br />
          spent
        </span>
      </LabeledRow>
      {hasUnsavedDraft &&
        (Number.isNaN(parseBudgetCap(fieldProps.value)) ? (
          <Alert isLive>Not saved. Write a plain amount up to a million, such as 30 or 2.50.</Alert>
        ) : (
          <Alert actions={<Button onClick={() => void commitDraft()}>Save</Button>}>This cap is not saved yet.</Alert>
        ))}
    </>
  );
}

export function BudgetSection() {
  return (
    <Section
      title="Budget"
      note="In US dollars; leave a field blank for no cap. Near a cap, answers are kept short enough to stay under it."
    >
      <BudgetCapField period="day" setting="dailyCapUsd" />
      <BudgetCapField period="month" setting="monthlyCapUsd" />
    </Section>
  );
}
