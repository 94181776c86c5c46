import { useState } from "react";
import { CONTEXT_PARTS, sumContextSizes, type ContextSizes } from "@/protocol/context";
import type { ContextPreview } from "@/protocol/context-preview";
import { formatCount, formatTokens, formatUsd } from "@/protocol/format";
import { getShortModelName, getWindowTokens, type ModelDefinition } from "@/protocol/models";
import { estimateCostUsd } from "@/protocol/prices";
import { Alert } from "@/ui/indicators";
import { Button, Toggle } from "@/ui/buttons";
import { DescriptionList } from "@/ui/description-list";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { NEW_CONVERSATION_KEY, useDrafts } from "@/client/stores/draft-store";
import { openConversationModelPicker } from "@/client/actions/model-selection";
import { useNextRequest } from "@/client/stores/next-request-selectors";
import { Markdown } from "../markdown/markdown";
import { useIsBusy } from "@/client/stores/conversation-selectors";
import { countEarlierMessages } from "./context-divider";
import { useContextPreviews } from "@/client/stores/context-preview-store";
import { openOptionsSheet } from "./open-sheets";
import styles from "./context.module.css";
import { FileStatusList } from "./file-status-list";

const CONTEXT_PART_LABELS: Record<keyof ContextSizes, string> = {
  instructions: "Instructions",
  memory: "Memory",
  summary: "Summary",
  pinned: "Pinned messages",
  recent: "Recent messages",
  recalled: "Recalled messages",
  files: "Files",
  prompt: "Your draft",
};

interface ModelPreview {
  model: ModelDefinition;
  preview: ContextPreview;
}

const estimateInputUsd = ({ model, preview }: ModelPreview) =>
  estimateCostUsd(model.pricing, { promptTokens: sumContextSizes(preview.sizes) }, new Date());
const formatInputCost = (costUsd: number | undefined) =>
  costUsd === undefined ? "price varies" : `~${formatUsd(costUsd)} to send`;

/** Displays the input cost of the compared models and a toggle for each. Selecting a model shows its details. */
function ComparedModels(props: { entries: ModelPreview[]; selectedIndex: number; onSelect: (index: number) => void }) {
  const costsUsd = props.entries.map(estimateInputUsd);
  const totalUsd = costsUsd.reduce<number>((sum, costUsd) => sum + (costUsd ?? 0), 0);
  return (
    <div className={styles.models}>
      <p className="row mono">
        <span className="grow">{formatCount(costsUsd.length, "model")}</span>
        <span className="cost">{`~${formatUsd(totalUsd)}${costsUsd.includes(undefined) ? "+?" : ""} to send`}</span>
      </p>
      {props.entries.map(({ model }, index) => (
        <Toggle key={index} isPressed={index === props.selectedIndex} onChange={() => props.onSelect(index)}>
          <span className="truncate">{getShortModelName(model)}</span>
        </Toggle>
      ))}
    </div>
  );
}

function PreviewDetails({ conversationId, model, preview }: ModelPreview & { conversationId: string | null }) {
  const { sizes, summary, recalled, files } = preview;
  const hasDraft = useDrafts((drafts) => Boolean(drafts[conversationId ?? NEW_CONVERSATION_KEY]?.text));
  const parts = CONTEXT_PARTS.filter((part) => sizes[part] > 0 && (part !== "prompt" || hasDraft));
  const { summarizedCount, omittedCount } = countEarlierMessages(preview);
  const notes = preview.error ? [preview.error.message] : preview.messageNotes;
  return (
    <>
      <div className={`inset ${styles.tokenUsage}`}>
        <div className="row mono">
          <span>{`~${formatTokens(sumContextSizes(sizes))} of ${formatTokens(getWindowTokens(model))} tokens`}</span>
          <span className="cost">{formatInputCost(estimateInputUsd({ model, preview }))}</span>
        </div>
        <div aria-hidden className={styles.usageBar}>
          {parts.map((part) => (
            <span key={part} style={{ width: `${(100 * sizes[part]) / getWindowTokens(model)}%` }} />
          ))}
        </div>
      </div>
      <DescriptionList
        items={[
          ...parts.map((part): [string, string] => [CONTEXT_PART_LABELS[part], formatCount(sizes[part], "token")]),
          ["Sent as a summary", summarizedCount > 0 && formatCount(summarizedCount, "message")],
          ["Left out", omittedCount > 0 && formatCount(omittedCount, "message")],
        ]}
      />
      {notes.length > 0 && <Alert>{notes.join(" ")}</Alert>}
      {files.length > 0 && (
        <>
          <h3 className="caption">Files</h3>
          <div className={`inset ${styles.section}`}>
            <FileStatusList conversationId={conversationId} files={files} />
          </div>
        </>
      )}
      {summary && (
        <>
          <h3 className="caption">Summary by {summary.modelName}</h3>
          <div className={`inset note ${styles.section}`}>
            <Markdown text={summary.text} isStreaming={false} />
          </div>
        </>
      )}
      {recalled.length > 0 && <h3 className="caption">Recalled for your draft</h3>}
      {recalled.map(({ depth, text }) => (
        <p key={depth} dir="auto" className={`inset note ${styles.section} ${styles.excerpt}`}>
          {text}
        </p>
      ))}
    </>
  );
}

export default function ContextSheet({
  conversationId,
  ...sheetProps
}: { conversationId: string | null } & HostedSheetProps) {
  const previews = useContextPreviews(conversationId);
  const { models } = useNextRequest(conversationId);
  const isBusy = useIsBusy(conversationId ?? NEW_CONVERSATION_KEY);
  const [selectedIndex, setSelectedIndex] = useState(0);
  const entries = models.flatMap(({ id, definition: model }, index) => {
    const preview = previews[index];
    return model && preview?.modelId === id ? { model, preview } : [];
  });
  const selectedEntry =
    !isBusy && entries.length === models.length ? (entries[selectedIndex] ?? entries[0]) : undefined;
  const changeModel = () => {
    sheetProps.onClose();
    openConversationModelPicker(conversationId);
  };

  return (
    <Sheet title="What the model will see" {...sheetProps}>
      {selectedEntry && entries.length > 1 && (
        <ComparedModels entries={entries} selectedIndex={selectedIndex} onSelect={setSelectedIndex} />
      )}
      {selectedEntry ? (
        <PreviewDetails conversationId={conversationId} {...selectedEntry} />
      ) : (
        <p className="note">This is known once a model is picked and the answer in progress has ended.</p>
      )}
      <div className="row">
        <Button className="grow" onClick={changeModel}>
          Change model
        </Button>
        <Button className="grow" onClick={() => openOptionsSheet(conversationId)}>
          Options
        </Button>
      </div>
    </Sheet>
  );
}
