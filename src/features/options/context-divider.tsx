import type { ContextPreview } from "@/protocol/context-preview";
import { formatCount } from "@/protocol/format";
import { useContextPreviews } from "@/client/stores/context-preview-store";
import { openContextSheet } from "./open-sheets";
import styles from "./context.module.css";

/** Counts the messages at depths less than `firstDepth` by the form in which each is sent. */
export function countEarlierMessages({ firstDepth, pinnedDepths, omittedMessageCount }: ContextPreview) {
  const pinnedCount = pinnedDepths.length;
  return {
    pinnedCount,
    omittedCount: omittedMessageCount,
    summarizedCount: firstDepth - pinnedCount - omittedMessageCount,
  };
}

/** Rendered above the first history message that is sent verbatim (`preview.firstDepth`). */
export function ContextDivider({ conversationId, depth }: { conversationId: string; depth: number }) {
  const [preview] = useContextPreviews(conversationId);
  if (depth === 0 || preview?.firstDepth !== depth) return null;
  const { pinnedCount, omittedCount, summarizedCount } = countEarlierMessages(preview);
  const labelParts = [
    summarizedCount > 0 && `${formatCount(summarizedCount, "message")} sent as a summary`,
    omittedCount > 0 && `${formatCount(omittedCount, "message")} left out`,
    pinnedCount > 0 && `${pinnedCount} pinned and sent whole`,
  ];
  return (
    <button
      type="button"
      className={`row mono small muted ${styles.divider}`}
      onClick={() => openContextSheet(conversationId)}
    >
      {`Above: ${labelParts.filter(Boolean).join(", ")}`}
    </button>
  );
}
