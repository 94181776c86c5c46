import type { Message } from "@/protocol/conversation";
import { CONFIDENCE_LABELS, formatCost, formatDuration, formatSpeed } from "@/protocol/format";
import type { Generation } from "@/protocol/generation";
import { getShortModelName } from "@/protocol/models";
import { CHAT_SOURCE_ID } from "@/protocol/xray";
import { ROUTES } from "@/protocol/routes";
import { isPermitted } from "@/protocol/conversation-policy";
import { getLinkProps } from "@/client/routing/navigation";
import { DescriptionList } from "@/ui/description-list";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { formatDateTime } from "@/ui/date-format";
import { getComparedMessages } from "@/client/stores/loaded-conversation";
import { useConversation, useActivePath } from "@/client/stores/conversation-selectors";

const FINISH_REASON_LABELS = {
  stop: "complete",
  length: "cut off by its length limit",
  tool_calls: "asked for a tool",
};

function formatOutcome({ status, finishReason, error }: Generation): string {
  if (error) return `failed: ${error.code}`;
  return status === "cancelled" ? "stopped" : finishReason ? FINISH_REASON_LABELS[finishReason] : status;
}

export default function Inspector({
  conversationId,
  answer,
  ...sheetProps
}: { conversationId: string; answer: Message } & HostedSheetProps) {
  // Reads the message from the store, because cost reconciliation may update it while the sheet is open.
  const { generation } =
    getComparedMessages(useActivePath(conversationId)[answer.depth]).find(({ id }) => id === answer.id) ?? answer;
  const isRecorded = isPermitted("record", useConversation(conversationId));
  if (!generation) return null;
  const { cost, tokens, firstTokenMs, reasoningMs, durationMs } = generation;
  const formatTokenCount = (value: number | undefined) =>
    value !== undefined && `${cost.confidence === "estimated" ? "~" : ""}${value.toLocaleString("en")}`;
  const formatOptionalDuration = (ms: number | null) => ms !== null && formatDuration(ms);

  return (
    <Sheet title={getShortModelName({ name: generation.modelName, provider: generation.provider })} {...sheetProps}>
      <DescriptionList
        items={[
          [
            "Cost",
            <span key="cost" className="cost">
              {formatCost(cost)}
            </span>,
          ],
          [
            "Confidence",
            generation.importedFrom
              ? `written in ${generation.importedFrom}, and not billed here`
              : CONFIDENCE_LABELS[cost.confidence],
          ],
        ]}
      />
      <DescriptionList
        items={[
          ["Requested", generation.modelId],
          ["Served", generation.servedModelId],
          ["Host", generation.host],
          ["Written", formatDateTime(answer.createdAt)],
          ["Ending", formatOutcome(generation)],
        ]}
      />
      <DescriptionList
        items={[
          ["Input tokens", formatTokenCount(tokens.promptTokens)],
          ["Read from the cache", formatTokenCount(tokens.cachedTokens)],
          ["Written to the cache", formatTokenCount(tokens.cacheWriteTokens)],
          ["Output tokens", formatTokenCount(tokens.completionTokens)],
          ["Spent on reasoning", formatTokenCount(tokens.reasoningTokens)],
          ["Total tokens", formatTokenCount(tokens.totalTokens)],
          ["Web searches", formatTokenCount(tokens.webSearches)],
        ]}
      />
      <DescriptionList
        items={[
          ["First token", formatOptionalDuration(firstTokenMs)],
          ["Reasoning", formatOptionalDuration(reasoningMs)],
          ["Whole answer", formatOptionalDuration(durationMs)],
          ["Speed", formatSpeed(generation)],
        ]}
      />
      {!generation.importedFrom && isRecorded && (
        <a
          {...getLinkProps(ROUTES.xray.build(CHAT_SOURCE_ID, conversationId, answer.id), sheetProps.onClose)}
          className="raised button"
        >
          Open in X-ray
        </a>
      )}
    </Sheet>
  );
}
