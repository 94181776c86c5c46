import { formatSpend, formatUsd } from "@/protocol/format";
import { CHAT_SOURCE_ID, type ThreadTurns } from "@/protocol/xray";
import { ROUTES } from "@/protocol/routes";
import { ConfirmSheet } from "@/ui/lazy-sheets";
import { Button, Toggle } from "@/ui/buttons";
import { getLinkProps, navigate } from "@/client/routing/navigation";
import { DescriptionList } from "@/ui/description-list";
import { showSheet } from "@/ui/sheet-host";
import { showErrorToast } from "@/client/api/error-reporting";
import { DownloadLink } from "../sharing/download-link";
import { Timeline } from "./timeline";
import { deleteThread, getThreadExportUrl, updateThread } from "@/client/api/resources/recordings";
import styles from "./xray.module.css";

export function ThreadOverview({ threadTurns }: { threadTurns: ThreadTurns }) {
  const { thread, turns } = threadTurns;
  const sumTurnValues = (getValue: (turn: (typeof turns)[number]) => number | undefined) =>
    turns.reduce((sum, turn) => sum + (getValue(turn) ?? 0), 0);
  const [inputTokenCount, cacheMissCostUsd] = [
    sumTurnValues(({ tokens }) => tokens.promptTokens),
    sumTurnValues(({ cacheMiss }) => cacheMiss?.extraUsd),
  ];
  const labelSuffix = turns.length < thread.turnCount ? `, last ${turns.length} turns` : "";
  const confirmDeleteRecording = () =>
    showSheet(ConfirmSheet, {
      title: "Delete this recording?",
      consequence: "Its requests and responses are erased for good. What it cost stays in Usage.",
      action: "Delete recording",
      onConfirm: () =>
        void deleteThread(thread.id).then(() => navigate(ROUTES.xray.build(), { replace: true }), showErrorToast),
    });
  return (
    <>
      <Timeline key={thread.id} threadTurns={threadTurns} />
      <DescriptionList
        items={[
          [
            "Cost",
            <span key="cost" className="cost">
              {formatSpend(thread.spend)}
            </span>,
          ],
          ["Turns", thread.turnCount],
          [`Input tokens${labelSuffix}`, inputTokenCount.toLocaleString("en")],
          [
            `Read from the cache${labelSuffix}`,
            inputTokenCount > 0 &&
              `${Math.floor((100 * sumTurnValues(({ tokens }) => tokens.cachedTokens)) / inputTokenCount)}%`,
          ],
          [
            `Lost to cache misses${labelSuffix}`,
            cacheMissCostUsd > 0 && <span className="cost">~{formatUsd(cacheMissCostUsd)}</span>,
          ],
          ["Models", [...new Set(turns.map(({ modelId }) => modelId))].join(", ")],
        ]}
      />
      <div className={`row ${styles.buttonRow}`}>
        <Toggle
          isPressed={thread.starred}
          onChange={(isStarred) => void updateThread(thread.id, { starred: isStarred }).catch(showErrorToast)}
        >
          Star
        </Toggle>
        <DownloadLink href={getThreadExportUrl(thread.id)} className="raised button">
          Export
        </DownloadLink>
        <Button onClick={confirmDeleteRecording}>Delete</Button>
        {thread.sourceId === CHAT_SOURCE_ID && (
          <a {...getLinkProps(ROUTES.conversation.build(thread.id))} className="raised button">
            Open the conversation
          </a>
        )}
      </div>
    </>
  );
}
